"""The same statements give the same answers on MinIO and under --map."""

import hashlib

import pytest

FILES = {"Post/a b+c.csv": b"1\n", "Post/old/é%20.csv": b"2\n" * 100, "Postcards/c.csv": b"3\n", "z.csv": b"4\n"}


class Place:
    """A bucket or its mapped folder, and a lake that lasts."""

    def __init__(self, tarn, bucket, folder=None):
        self.tarn, self.bucket, self.folder = tarn, bucket, folder
        self.flags = {"data": "mapped", "map": f"{bucket.url}={folder}"} if folder else {"data": "real"}

    def put(self, key, content):
        if not self.folder:
            return self.bucket.put(key, content)
        (self.folder / key).parent.mkdir(parents=True, exist_ok=True)
        return (self.folder / key).write_bytes(content)

    def rows(self, *statements):
        return self.tarn.rows(*statements, **self.flags)


@pytest.fixture(params=["real", "mapped"])
def place(request, aws, tarn, tmp_path):
    tarn.env |= aws.env
    place = Place(tarn, aws.new_bucket(), tmp_path / "folder" if request.param == "mapped" else None)
    for key, content in FILES.items():
        place.put(f"raw/{key}", content)
    place.put("rawer/other.csv", b"5\n")
    place.rows(aws.storage_integration("lake_access", place.bucket.url))
    yield place
    assert not place.folder or place.bucket.keys() == []


def test_names_sizes_and_digests(place):
    url = place.bucket.url
    place.rows(f"CREATE STAGE s URL = '{url}raw' STORAGE_INTEGRATION = lake_access DIRECTORY = (ENABLE = TRUE)")
    expected = [(key, len(content), hashlib.md5(content).hexdigest()) for key, content in FILES.items()]
    assert [row[:3] for row in place.rows("LIST @s")] == [(f"{url}raw/{key}", *rest) for key, *rest in expected]
    assert place.rows("SELECT relative_path, size, md5 FROM DIRECTORY(@s) ORDER BY 1") == expected
    names = [(f"raw/{key}",) for key in FILES]
    assert place.rows("SELECT DISTINCT METADATA$FILENAME FROM @s ORDER BY 1") == names
    table = "CREATE EXTERNAL TABLE t LOCATION = @s PATTERN = 'raw/Post/.*' FILE_FORMAT = (TYPE = CSV)"
    assert place.rows(table, "SELECT DISTINCT METADATA$FILENAME FROM t ORDER BY 1") == names[:2]


def test_the_life_of_a_directory_table(place):
    def paths(condition, stage="whole"):
        rows = place.rows(f"SELECT * FROM DIRECTORY( @{stage} ) WHERE {condition} ORDER BY 1")
        return [row[0] for row in rows]

    url = place.bucket.url
    place.rows(
        "CREATE FILE FORMAT plain",
        "CREATE OR REPLACE STAGE INSIDE DIRECTORY = (ENABLE = TRUE) FILE_FORMAT = plain",
        f"CREATE OR REPLACE STAGE WHOLE URL = '{url}' STORAGE_INTEGRATION = LAKE_ACCESS DIRECTORY = (ENABLE = TRUE)",
        f"CREATE STAGE late URL = '{url}raw/' STORAGE_INTEGRATION = lake_access",
        "ALTER STAGE late SET DIRECTORY = ( ENABLE = TRUE )",
        f"CREATE STAGE live URL='{url}raw/' STORAGE_INTEGRATION = lake_access "
        "DIRECTORY = (\n ENABLE = true\n AUTO_REFRESH = true\n )",
    )
    assert paths("RELATIVE_PATH LIKE '%cards%'") == ["raw/Postcards/c.csv"]
    assert paths("SIZE > 150") == ["raw/Post/old/é%20.csv"]
    assert paths("LAST_MODIFIED > CURRENT_DATE() - 1", "live") == list(FILES)

    assert [row[0] for row in place.rows("ALTER STAGE LATE REFRESH SUBPATH = 'Post'")] == [
        f"raw/{key}" for key in list(FILES)[:3]
    ]
    place.put("raw/z.csv", b"44\n")
    assert [row[:2] for row in place.rows("ALTER STAGE WHOLE REFRESH")] == [("raw/z.csv", "REGISTERED_UPDATE")]
    history = place.rows(
        "SELECT * FROM TABLE(information_schema.stage_directory_file_registration_history(STAGE_NAME=>'WHOLE'))"
    )
    assert [row[2] for row in history if row[1] == "raw/z.csv"] == ["REGISTERED_NEW", "REGISTERED_UPDATE"]
    billed_before_today = """
        SELECT * FROM TABLE(information_schema.auto_refresh_registration_history(
          date_range_start=>dateadd('day',-7,current_date()), date_range_end=>current_date(),
          object_type=>'DIRECTORY_TABLE'))"""
    assert [row for row in place.rows(billed_before_today) if "LIVE" not in row[2]] == []

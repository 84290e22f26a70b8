"""The pytest plugin, from the installed wheel."""


def test_each_test_starts_clean_on_one_server(project):
    project.write(
        "test_twice.py",
        """
        import pytest

        servers = set()

        @pytest.mark.parametrize("attempt", [1, 2])
        def test_leaves_a_mess(tarn_connection, tarn_server, attempt):
            servers.add(tarn_server.pid)
            assert len(servers) == 1
            run = tarn_connection.cursor().execute
            assert run("SHOW TABLES").fetchall() == []
            assert run("SELECT CURRENT_ROLE(), CURRENT_SCHEMA()").fetchall() == [("ACCOUNTADMIN", "PUBLIC")]
            run("CREATE TABLE t AS SELECT 1 AS n")
            assert tarn_server.connect(database=tarn_connection.database).cursor().execute("SELECT * FROM t").rowcount
            run("CREATE USER ann")
            run("CREATE WAREHOUSE loading")
            run("CREATE SHARE sales")
            run("CREATE RECIPIENT acme")
            run("CREATE API INTEGRATION api API_PROVIDER = AWS_API_GATEWAY ENABLED = TRUE "
                "API_AWS_ROLE_ARN = 'arn:aws:iam::123456789012:role/r' API_ALLOWED_PREFIXES = ('https://example.com/')")
            run("CREATE ROLE builder")
            run("GRANT CREATE DATABASE, CREATE ROLE ON ACCOUNT TO ROLE builder")
            run("GRANT ROLE builder TO USER admin")
            run("USE ROLE builder")
            run("CREATE ROLE apprentice")
            run('CREATE DATABASE "odd ""name"')
            run("CREATE TABLE u (n INT)")
            run("BEGIN")
            run("INSERT INTO u VALUES (1)")
        """,
    )
    assert "2 passed" in project.pytest()


def test_folders_and_the_init_file(project, tmp_path):
    for name in ("by-ini", "by-flag", "other"):
        (tmp_path / name).mkdir()
    project.write("pytest.ini", "[pytest]\ntarn_allow_local = ../by-ini\ntarn_init = sql/init.sql\n")
    project.write("sql/init.sql", "CREATE DATABASE shared; CREATE TABLE units AS SELECT 'kg' AS name")
    project.write(
        "test_folders.py",
        """
        import pytest
        import snowflake.connector

        def test_allowed(tarn_connection, tmp_path, pytestconfig):
            root, run = pytestconfig.rootpath, tarn_connection.cursor().execute
            for folder in (root / "sql", tmp_path, root.with_name("by-ini"), root.with_name("by-flag")):
                (folder / "a.csv").write_text(folder.name)
                run(f"CREATE OR REPLACE STAGE s URL = 'file://{folder}/'")
                assert run("SELECT $1 FROM @s/a.csv").fetchall() == [(folder.name,)]
            with pytest.raises(snowflake.connector.Error, match="allow-local"):
                run(f"CREATE STAGE other URL = 'file://{root.with_name('other')}/'")

        def test_what_init_made_stays(tarn_connection):
            assert tarn_connection.cursor().execute("SELECT * FROM shared.public.units").fetchall() == [("kg",)]
        """,
    )
    assert "2 passed" in project.pytest("--tarn-allow-local=../by-flag")


def test_mapped_buckets(project):
    project.write("pytest.ini", "[pytest]\ntarn_map =\n  s3://by-ini=one\n  s3://by-flag=one\n")
    project.write("one/in/a.csv", "one")
    project.write("two/in/a.csv", "two")
    project.write(
        "test_buckets.py",
        """
        import pytest

        @pytest.mark.parametrize(("bucket", "content"), [("by-ini", "one"), ("by-flag", "two")])
        def test_reads(tarn_connection, bucket, content):
            run = tarn_connection.cursor().execute
            run("CREATE STORAGE INTEGRATION i TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = S3 ENABLED = TRUE "
                "STORAGE_ALLOWED_LOCATIONS = ('*')")
            run(f"CREATE STAGE s URL = 's3://{bucket}/in/' STORAGE_INTEGRATION = i")
            assert run("SELECT METADATA$FILENAME, $1 FROM @s").fetchall() == [("in/a.csv", content)]
        """,
    )
    assert "2 passed" in project.pytest("--tarn-map=s3://by-flag=two")

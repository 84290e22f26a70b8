"""`tarn infer` on each cloud, with the identity of its process."""


def test_its_statements_read_the_bucket(cloud, tarn):
    bucket = cloud.new_bucket()
    bucket.put("sales/day=2026-01-01/a.csv", b"id,city\n1,Oslo\n")
    tarn.env |= cloud.env
    inferred = tarn.run("infer", f"{bucket.url}sales")
    assert inferred.returncode == 0, inferred.stderr
    statements = inferred.stdout.split(";\n")[:-1]
    assert tarn.rows(*statements, "SELECT id, city, day FROM sales") == [(1, "Oslo", "2026-01-01")]

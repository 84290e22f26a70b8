"""examples/dbt, as docs/dbt.md says to run it."""

import json
import os
import shutil
import subprocess
import sys
from datetime import date
from decimal import Decimal

from tests.server.harness import PASSWORD, ROOT, Server, python_packages, rows


def dbt(project, server, *arguments):
    env = {"PYTHONPATH": python_packages("dbt"), "TARN_PORT": str(server.port), "TARN_ADMIN_PASSWORD": PASSWORD}
    command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *arguments]
    result = subprocess.run(command, cwd=project, env=os.environ | env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_it_builds_twice_with_new_files_in_between(tmp_path, request):
    project = shutil.copytree(ROOT / "examples/dbt", tmp_path / "shop")
    server = Server(tmp_path / "server", "--map", f"s3://shop-drops={project}/drops").start()
    request.addfinalizer(server.close)
    connection = server.connect()
    totals = "SELECT * FROM shop.city_totals ORDER BY city"

    dbt(project, server, "build")
    assert rows(connection, totals) == [("Lima", 1, Decimal("4.00")), ("Oslo", 1, Decimal("10.50"))]

    (project / "drops/orders/2026-05-02").mkdir()
    changes = "id,city_code,amount,status\n1,OSL,10.50,shipped\n3,OSL,2.25,placed\n4,LIM,1.00,placed\n"
    (project / "drops/orders/2026-05-02/orders.csv").write_text(changes)
    dbt(project, server, "build")
    assert rows(connection, totals) == [("Lima", 2, Decimal("5.00")), ("Oslo", 2, Decimal("12.75"))]
    history = "SELECT status, dbt_valid_to IS NULL FROM shop.order_history WHERE id = 1 ORDER BY dbt_valid_from"
    assert rows(connection, history) == [("placed", False), ("shipped", True)]
    assert rows(connection, "SELECT * FROM shop.daily_changes ORDER BY 1") == [
        (date(2026, 5, 1), 2),
        (date(2026, 5, 2), 3),
    ]
    assert [table[1] for table in rows(connection, "SHOW ICEBERG TABLES IN SCHEMA shop")] == ["DAILY_CHANGES"]

    dbt(project, server, "docs", "generate")
    catalog = json.loads((project / "target/catalog.json").read_text())
    orders = catalog["nodes"]["model.shop.orders"]
    assert orders["metadata"]["comment"] == "The latest state of each order."
    assert orders["columns"]["ID"]["comment"] == "The shop's number for it."
    assert "DROPPED_ON" in catalog["sources"]["source.shop.drops.orders"]["columns"]

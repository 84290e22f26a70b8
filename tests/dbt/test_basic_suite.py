"""The basic suite of dbt-tests-adapter."""

import pytest
from dbt.tests.adapter.basic import (
    expected_catalog,
    test_adapter_methods,
    test_base,
    test_docs_generate,
    test_empty,
    test_ephemeral,
    test_generic_tests,
    test_get_catalog_for_single_relation,
    test_incremental,
    test_singular_tests,
    test_singular_tests_ephemeral,
    test_snapshot_check_cols,
    test_snapshot_timestamp,
    test_table_materialization,
    test_validate_connection,
)
from dbt.tests.util import AnyString, get_connection, run_dbt

# The suite leaves these to each adapter.
SNOWFLAKES_CATALOG = {
    "role": "ACCOUNTADMIN",
    "id_type": "NUMBER",
    "text_type": "TEXT",
    "time_type": "TIMESTAMP_NTZ",
    "view_type": "VIEW",
    "table_type": "BASE TABLE",
    "case": str.upper,
    "case_columns": False,
}


def table_statistics():
    """Tarn keeps neither of Snowflake's other two, the size and the time of the last change."""

    def statistic(name, label, value, description, include=True):
        return {name: {"id": name, "label": label, "value": value, "description": description, "include": include}}

    return statistic(
        "has_stats", "Has Stats?", True, "Indicates whether there are statistics for this table", False
    ) | statistic("row_count", "Row Count", 1.0, AnyString())


class TestAdapterMethods(test_adapter_methods.BaseAdapterMethod):
    @pytest.fixture(scope="class")
    def equal_tables(self):
        return ["MODEL", "EXPECTED"]


class TestMaterializations(test_base.BaseSimpleMaterializations): ...


class TestDocsGenerate(test_docs_generate.BaseDocsGenerate):
    @pytest.fixture(scope="class")
    def expected_catalog(self, project):
        statistics = {"model_stats": expected_catalog.no_stats(), "seed_stats": table_statistics()}
        return expected_catalog.base_expected_catalog(project, **SNOWFLAKES_CATALOG, **statistics)


class TestDocsReferences(test_docs_generate.BaseDocsGenReferences):
    @pytest.fixture(scope="class")
    def project_config_update(self, unique_schema):
        """Its models name the seed's columns without quotes, which in Snowflake finds only those in upper case."""
        schemas = {"test_schema": unique_schema, "alternate_schema": f"{unique_schema}_test"}
        return {"asset-paths": ["assets"], "vars": schemas, "seeds": {"quote_columns": False}}

    @pytest.fixture(scope="class")
    def expected_catalog(self, project):
        statistics = {"model_stats": table_statistics(), "view_summary_stats": expected_catalog.no_stats()}
        catalog = expected_catalog.expected_references_catalog(
            project, **SNOWFLAKES_CATALOG, **statistics, bigint_type="NUMBER"
        )
        for node in (*catalog["nodes"].values(), *catalog["sources"].values()):
            node["columns"] = {name.upper(): rest | {"name": name.upper()} for name, rest in node["columns"].items()}
        return catalog


class TestCatalogOfOneRelation(test_get_catalog_for_single_relation.BaseGetCatalogForSingleRelation):
    def test_get_catalog_for_single_relation(self, project):
        """The suite leaves all that it expects to the adapter."""
        run_dbt(["build"])
        for name, kind in (("MY_SEED", "TABLE"), ("MY_VIEW_MODEL", "VIEW")):
            with get_connection(project.adapter):
                found = project.adapter.get_catalog_for_single_relation(self.get_relation_for_identifier(project, name))
            assert (found.metadata.name, found.metadata.type, found.metadata.owner) == (name, kind, "ACCOUNTADMIN")
            assert list(found.columns) == ["ID", "FIRST_NAME", "EMAIL", "IP_ADDRESS", "UPDATED_AT"]


class TestEmpty(test_empty.BaseEmpty): ...


class TestEphemeral(test_ephemeral.BaseEphemeral): ...


class TestGenericTests(test_generic_tests.BaseGenericTests): ...


class TestIncremental(test_incremental.BaseIncremental): ...


class TestIncrementalWithoutSchemaChange(test_incremental.BaseIncrementalNotSchemaChange): ...


@pytest.mark.xfail(strict=True, reason="dbt-snowflake looks at the strategy only once the table exists")
class TestIncrementalBadStrategy(test_incremental.BaseIncrementalBadStrategy): ...


class TestSingularTests(test_singular_tests.BaseSingularTests): ...


class TestSingularTestsEphemeral(test_singular_tests_ephemeral.BaseSingularTestsEphemeral): ...


class TestSnapshotCheckColumns(test_snapshot_check_cols.BaseSnapshotCheckCols): ...


class TestSnapshotTimestamp(test_snapshot_timestamp.BaseSnapshotTimestamp): ...


class TestTableMaterialization(test_table_materialization.BaseTableMaterialization): ...


class TestValidateConnection(test_validate_connection.BaseValidateConnection): ...

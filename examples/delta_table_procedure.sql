-- Creates an external table over a Delta table, with only what Snowflake offers:
--
--   CALL create_delta_table('sales', '@lake/sales/');
--
-- Snowflake takes no columns from a Delta log, so they are inferred from the table's files as plain Parquet.
-- Partition columns are not in those files. They become text, spelled as in the names of the folders.
CREATE OR REPLACE PROCEDURE create_delta_table(table_name VARCHAR, table_location VARCHAR)
RETURNS VARCHAR
LANGUAGE SQL
EXECUTE AS CALLER  -- owner's rights do not allow LIST
AS
$$
DECLARE
  bad_location EXCEPTION (-20001, 'The location must be a stage and a plain path, such as @lake/sales/.');
  no_table EXCEPTION (-20002, 'The folder does not exist, or has no _delta_log.');
  no_files EXCEPTION (-20003, 'The Delta table has no files to infer its columns from.');
  folder VARCHAR DEFAULT RTRIM(table_location, '/') || '/';
  target VARCHAR;
  delta_options VARCHAR;
  listing VARCHAR;
  folder_url VARCHAR;
  file_list VARCHAR;
  sample_path VARCHAR;
  source_columns VARCHAR;
  value_name VARCHAR;
  column_list VARCHAR;
  partition_list VARCHAR;
BEGIN
  -- LOCATION takes neither a string nor a variable, so what cannot be quoted is checked.
  IF (folder IS NULL OR NOT REGEXP_LIKE(folder, '@[A-Za-z_][A-Za-z0-9_$.]*(/[A-Za-z0-9_.=-]+)*/')) THEN
    RAISE bad_location;
  END IF;
  target := 'IDENTIFIER(''' || REPLACE(REPLACE(table_name, '\\', '\\\\'), '''', '''''') || ''')';
  delta_options := ' LOCATION = ' || folder || ' REFRESH_ON_CREATE = FALSE AUTO_REFRESH = FALSE'
    || ' FILE_FORMAT = (TYPE = PARQUET) TABLE_FORMAT = DELTA';

  EXECUTE IMMEDIATE 'LIST ' || folder;
  listing := SQLID;
  SELECT MIN(SPLIT_PART("name", '/_delta_log/', 1)) || '/' INTO :folder_url
    FROM TABLE(RESULT_SCAN(:listing))
    WHERE CONTAINS("name", '/_delta_log/');
  IF (folder_url IS NULL) THEN
    RAISE no_table;
  END IF;

  -- The folder also holds checkpoints and superseded files, whose columns are not the table's.
  -- A first table, with no columns, tells which files are current. It fails if the name is taken.
  EXECUTE IMMEDIATE 'CREATE EXTERNAL TABLE ' || target || delta_options;
  BEGIN
    ALTER EXTERNAL TABLE IDENTIFIER(:table_name) REFRESH;
    SELECT LISTAGG('''' || REPLACE(REPLACE(path, '\\', '\\\\'), '''', '''''') || '''', ', '), MIN(path)
      INTO :file_list, :sample_path
      FROM (SELECT SUBSTR(listed."name", LENGTH(:folder_url) + 1) AS path
              FROM TABLE(RESULT_SCAN(:listing)) AS listed
              JOIN TABLE(INFORMATION_SCHEMA.EXTERNAL_TABLE_FILES(TABLE_NAME => :table_name)) AS live
                ON SPLIT_PART(listed."name", '/', -1) = SPLIT_PART(live.file_name, '/', -1)
                  AND ENDSWITH(listed."name", live.file_name)
              ORDER BY live.last_modified DESC
              LIMIT 1000);  -- the most that FILES takes
    IF (sample_path IS NULL) THEN
      RAISE no_files;
    END IF;

    CREATE OR REPLACE TEMPORARY FILE FORMAT delta_as_parquet TYPE = PARQUET;
    EXECUTE IMMEDIATE 'SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => ''' || folder
      || ''', FILE_FORMAT => ''delta_as_parquet'', FILES => (' || file_list || ')))';
    LET inferred VARCHAR := SQLID;

    -- A partition's folder is found by its distance from the end of the path.
    SELECT IFF(REGEXP_LIKE(source_name, '[A-Za-z_][A-Za-z0-9_$]*'), UPPER(source_name), source_name) AS name,
           definition, is_partition, ordinal
      FROM (SELECT column_name AS source_name,
                   type || ' AS (VALUE:"' || REPLACE(column_name, '"', '""') || '"::' || type || ')' AS definition,
                   FALSE AS is_partition, order_id AS ordinal
              FROM TABLE(RESULT_SCAN(:inferred))
            UNION ALL
            SELECT SPLIT_PART(part.value, '=', 1),
                   'VARCHAR AS (NULLIF(SPLIT_PART(SPLIT_PART(METADATA$FILENAME, ''/'', '
                     || (part.index - ARRAY_SIZE(SPLIT(:sample_path, '/')) - 1)
                     || '), ''='', 2), ''__HIVE_DEFAULT_PARTITION__''))',
                   TRUE, part.index
              FROM TABLE(SPLIT_TO_TABLE(:sample_path, '/')) AS part
              WHERE CONTAINS(part.value, '='));
    source_columns := SQLID;

    -- Every external table has a VALUE of its own, so the source's gets the first free name.
    LET suffix INTEGER := 0;
    LET uses INTEGER := 1;
    WHILE (uses > 0) DO
      suffix := suffix + 1;
      value_name := 'VALUE_' || suffix;
      SELECT COUNT(*) INTO :uses FROM TABLE(RESULT_SCAN(:source_columns)) WHERE name = :value_name;
    END WHILE;

    SELECT LISTAGG(quoted || ' ' || definition, ', ') WITHIN GROUP (ORDER BY is_partition, ordinal),
           LISTAGG(IFF(is_partition, quoted, NULL), ', ') WITHIN GROUP (ORDER BY is_partition, ordinal)
      INTO :column_list, :partition_list
      FROM (SELECT '"' || REPLACE(IFF(name = 'VALUE', :value_name, name), '"', '""') || '"' AS quoted, *
              FROM TABLE(RESULT_SCAN(:source_columns)));
    EXECUTE IMMEDIATE 'CREATE OR REPLACE EXTERNAL TABLE ' || target || ' (' || column_list || ')'
      || IFF(partition_list = '', '', ' PARTITION BY (' || partition_list || ')') || delta_options;
    ALTER EXTERNAL TABLE IDENTIFIER(:table_name) REFRESH;
  EXCEPTION
    WHEN OTHER THEN
      DROP EXTERNAL TABLE IDENTIFIER(:table_name);
      RAISE;
  END;
  RETURN 'Created ' || table_name || ' over ' || folder;
END;
$$;

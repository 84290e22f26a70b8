-- What delta_table_procedure.sql does, in Tarn. The columns, their types and the partitions come from the Delta log,
-- and follow it on each refresh. A column named VALUE becomes VALUE_1.
CREATE EXTERNAL TABLE sales LOCATION = @lake/sales/ TABLE_FORMAT = DELTA;

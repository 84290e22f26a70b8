{{ config(materialized='incremental', unique_key='dropped_on', table_format='iceberg') }}

select dropped_on, count(*) as changes from {{ ref('order_changes') }} group by dropped_on

{# The bucket is a folder when the server runs with --map. The package dbt_external_tables can do this job too. #}
{% macro register_drops() %}
  create stage if not exists public.drops url = 's3://shop-drops/';
  create external table if not exists public.orders (
    id         int           as (value:c1::int),
    city_code  varchar       as (value:c2::varchar),
    amount     number(10, 2) as (value:c3::number(10, 2)),
    status     varchar       as (value:c4::varchar),
    dropped_on date          as (split_part(metadata$filename, '/', -2)::date))
  partition by (dropped_on)
  location = @public.drops/orders/
  file_format = (type = csv skip_header = 1);
  alter external table public.orders refresh;
{% endmacro %}

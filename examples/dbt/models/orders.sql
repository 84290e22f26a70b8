{{ config(materialized='incremental', unique_key='id') }}

select * from {{ ref('order_changes') }}
{% if is_incremental() %}
where dropped_on >= (select max(dropped_on) from {{ this }})
{% endif %}
qualify row_number() over (partition by id order by dropped_on desc) = 1

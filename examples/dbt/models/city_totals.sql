{{ config(materialized='table') }}

select cities.name as city, count(*) as orders, sum(orders.amount) as amount
from {{ ref('orders') }} as orders
join {{ ref('cities') }} as cities on cities.code = orders.city_code
group by cities.name

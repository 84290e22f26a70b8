select id, city_code, amount, status, dropped_on from {{ source('drops', 'orders') }}

name: shop
profile: shop
flags:
  send_anonymous_usage_stats: false
  enable_iceberg_materializations: true
on-run-start: "{{ register_drops() }}"

shop:
  target: tarn
  outputs:
    tarn:
      type: snowflake
      host: 127.0.0.1
      port: "{{ env_var('TARN_PORT', '8080') | int }}"
      protocol: http
      account: any
      user: ADMIN
      password: "{{ env_var('TARN_ADMIN_PASSWORD') }}"
      database: TARN
      schema: SHOP
      threads: 4

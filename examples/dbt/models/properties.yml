sources:
  - name: drops
    schema: public
    tables:
      - name: orders
        description: A CSV file a day. An order comes again when it changes.

models:
  - name: orders
    description: The latest state of each order.
    config:
      persist_docs: { relation: true, columns: true }
    columns:
      - name: id
        description: The shop's number for it.
        data_tests: [unique, not_null]
      - name: status
        data_tests:
          - accepted_values:
              arguments: { values: [placed, shipped] }
      - name: city_code
        data_tests:
          - relationships:
              arguments: { to: ref('cities'), field: code }

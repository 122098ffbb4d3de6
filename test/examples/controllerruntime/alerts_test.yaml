# For `promtool test rules`. In each test pods are in trouble, and nodes are busy or recover.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'reinform_staleness_max_seconds{type="pods"}', values: 30+60x20}
      - {series: 'reinform_staleness_max_seconds{type="nodes"}', values: 30+60x7 30x12}
    alert_rule_test:
      - {eval_time: 9m, alertname: InformerStale}
      - eval_time: 10m
        alertname: InformerStale
        exp_alerts:
          - exp_labels: {type: pods}
            exp_annotations: {summary: "A cache of pods has had no list, event or bookmark for 10 minutes."}
  - interval: 1m
    input_series:
      - {series: 'reinform_objects_refused{type="pods"}', values: 1x20}
      - {series: 'reinform_objects_refused{type="nodes"}', values: 1x10 0x9}
    alert_rule_test:
      - {eval_time: 9m, alertname: InformerRefusesObjects}
      - eval_time: 15m
        alertname: InformerRefusesObjects
        exp_alerts:
          - exp_labels: {type: pods}
            exp_annotations: {summary: "A cache of pods lacks the latest state of some objects."}
  - interval: 1m
    input_series:
      - {series: 'reinform_handler_backlog_max{type="pods"}', values: 2000+100x20}
      - {series: 'reinform_handler_backlog_max{type="nodes"}', values: 50000-10000x5 20x14}
    alert_rule_test:
      - {eval_time: 3m, alertname: InformerHandlerBacklog}
      - eval_time: 10m
        alertname: InformerHandlerBacklog
        exp_alerts:
          - exp_labels: {type: pods}
            exp_annotations: {summary: "A handler of pods has been over 1,000 events behind for 10 minutes."}
  - interval: 1m
    input_series:
      - {series: 'reinform_handler_callback_max_seconds{type="pods"}', values: 30+60x10}
      - {series: 'reinform_handler_callback_max_seconds{type="nodes"}', values: 2x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: InformerHandlerStuck}
      - eval_time: 5m
        alertname: InformerHandlerStuck
        exp_alerts:
          - exp_labels: {type: pods}
            exp_annotations: {summary: "A handler of pods has been in one callback for 5 minutes."}

groups:
  - name: informers
    rules:
      - alert: InformerStale
        expr: reinform_staleness_max_seconds > 300
        for: 5m
        annotations:
          summary: "A cache of {{ $labels.type }} has had no list, event or bookmark for 10 minutes."
      - alert: InformerRefusesObjects
        expr: reinform_objects_refused > 0
        for: 15m
        annotations:
          summary: "A cache of {{ $labels.type }} lacks the latest state of some objects."
      - alert: InformerHandlerBacklog
        expr: reinform_handler_backlog_max > 1000
        for: 10m
        annotations:
          summary: "A handler of {{ $labels.type }} has been over 1,000 events behind for 10 minutes."
      - alert: InformerHandlerStuck
        expr: reinform_handler_callback_max_seconds > 300
        annotations:
          summary: "A handler of {{ $labels.type }} has been in one callback for 5 minutes."

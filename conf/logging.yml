# Set the kedro logger to INFO to see every dataset that is loaded and saved.
version: 1
disable_existing_loggers: false

formatters:
  plain:
    format: "%(message)s"

handlers:
  console:
    class: logging.StreamHandler
    formatter: plain
    stream: ext://sys.stderr

loggers:
  seqloom:
    level: INFO
  kedro:
    level: WARNING
  # These would say again what the error at the end of a failed run says.
  kedro.pipeline.node:
    level: CRITICAL
  kedro.runner:
    level: ERROR
  # This warns, on every run with --pipeline, that the viewer's run status is not recorded.
  kedro_viz.integrations.kedro:
    level: ERROR

root:
  handlers: [console]

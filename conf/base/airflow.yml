# For airflow_dag.j2. A section named after a pipeline is laid over `default`.
default:
  python: ${python:} # which has seqloom, as Airflow's workers see it
  project: ${project:}
  schedule: null # null runs only when triggered; or "@weekly", or a cron line
  retries: 1 # a retried training resumes from its checkpoint

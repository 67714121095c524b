names:
  source: ${bundled:names} # model-written: see inputs/README.md

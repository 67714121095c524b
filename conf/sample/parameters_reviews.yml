reviews:
  source: ${bundled:reviews.csv} # model-written: see inputs/README.md

"""The `translation` pipeline."""

from kedro.pipeline import Pipeline

from seqloom.pipelines.seq2seq.pipeline import whole_task


def create_pipeline() -> Pipeline:
    return whole_task("translation", first_step="download", start_model="start_model")

from secmt.scoring.added import AddedMetric as ExtraMetric  # noqa: F401

from secmt.scoring.added import AddedMetric

ExtraMetric = AddedMetric

"""What a run starts from: pretrained weights, cached vectors and a warmed-up topic model."""

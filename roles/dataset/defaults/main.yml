---
dataset_required: true

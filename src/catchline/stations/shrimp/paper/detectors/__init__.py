"""The paper's camera comparators, YOLOv3 and R-CNN, on a frozen ResNet-18."""

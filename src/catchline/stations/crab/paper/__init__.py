"""The paper's system: template, Hough circle and a back-propagation network."""

"""The station's own methods: `default` and the baselines."""

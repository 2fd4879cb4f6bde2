"""Run stored OpenVINO graphs on an NVIDIA GPU, through JAX. OpenVINO supports only Intel's."""

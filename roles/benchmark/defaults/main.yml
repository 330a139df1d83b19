---
benchmark_retry_failed: "{{ retry_failed | default(false) }}"

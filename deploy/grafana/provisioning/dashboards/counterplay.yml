apiVersion: 1
providers:
  - name: Counterplay
    type: file
    options:
      path: /etc/counterplay/dashboards

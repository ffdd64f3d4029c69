# `code-interpreter build --registry REGISTRY` names both images. The defaults are those that
# scripts/cluster puts on its node.
image: local-code-interpreter-server:local
imagePullSecrets: []

# The model's server. Give either ollamaHost or baseUrl.
model:
  ollamaHost: ""
  # An OpenAI-compatible server.
  baseUrl: ""
  # A Secret whose entry `api-key` is that server's key.
  apiKeySecret: ""
  # Without a name, the server's first model is used.
  name: ""

sandbox:
  image: ""
  # Each pod reserves all of this.
  memoryMiB: 2048
  # The most at once, spares included. They must fit on your nodes.
  max: 16
  # A RuntimeClass. It can also choose the nodes.
  runtime: ""
  # One that exists already, and whose quota you set. Without it, the chart makes its own. The
  # server can start any pod there, so it should hold nothing else.
  namespace: ""

# Any other settings, such as {max_questions: 8, pool_size: 4}.
settings: {}

# Without any of these three, the server is reached only by `kubectl port-forward`.
# A kubernetes.io/tls Secret, with which the server serves https itself.
tlsSecret: ""
# The addresses or networks from which your ingress controller connects. It serves https.
proxies: []
# Nothing is encrypted.
allowHttp: false

service:
  type: ClusterIP

# The chats, files and accounts. The claim outlasts `helm uninstall`.
storage:
  size: 20Gi
  className: ""
  existingClaim: ""

# When it is stopped, the server goes on this long with the work that it has.
drainSeconds: 60

resources:
  requests: {cpu: 250m, memory: 1Gi}
  limits: {memory: 4Gi}
nodeSelector: {}
tolerations: []

{{- $namespace := include "sandboxNamespace" . | quote }}
{{- $name := include "uniqueName" . | quote }}
{{- $isOwn := eq (include "sandboxNamespace" .) (include "ownNamespace" .) }}
{{- if $isOwn }}
{{- /* A few more than the server starts: for `doctor`, and those that an ended server has left. */}}
{{- $pods := add .Values.sandbox.max 2 }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  labels: {{- include "labels" . | nindent 4 }}
spec:
  hard:
    pods: {{ quote $pods }}
    limits.memory: {{ mul $pods .Values.sandbox.memoryMiB }}Mi
---
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  labels: {{- include "labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, delete]
  # A WebSocket begins with a GET, and newer clusters ask for `create` as well.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  labels: {{- include "labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name | quote }}, namespace: {{ .Release.Namespace | quote }}}
---
# With no rules, it allows nothing. The proof does not rely on it, since a cluster may ignore it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  labels: {{- include "labels" . | nindent 4 }}
spec:
  {{- if $isOwn }}
  podSelector: {}
  {{- else }}
  podSelector:
    matchLabels: {local-code-interpreter: sandbox}
  {{- end }}
  policyTypes: [Ingress, Egress]

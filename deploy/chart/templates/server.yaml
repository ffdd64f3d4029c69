apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "labels" . | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "labels" . | nindent 4 }}
spec:
  # One server uses the volume at a time.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      # By this a new server knows the pods that the last one has left.
      hostname: {{ include "uniqueName" . | quote }}
      # Or a Service named `interpreter` would add variables that read as settings.
      enableServiceLinks: false
      # After the wait, it saves the chats' variables.
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 60 }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 10002
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: {{ .Values.image | quote }}
          args:
            - serve
            - --drain-seconds={{ int .Values.drainSeconds }}
            {{- if include "isExposed" . }}
            - --host=0.0.0.0
            {{- end }}
            {{- if .Values.tlsSecret }}
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            {{- end }}
            {{- range .Values.proxies }}
            - {{ printf "--proxy=%s" . | quote }}
            {{- end }}
            {{- if .Values.allowHttp }}
            - --allow-http
            {{- end }}
          env: {{- include "settings" . | nindent 12 }}
          ports:
            - {name: web, containerPort: 7860}
          startupProbe:
            {{- include "probe" (list . "/healthz") | nindent 12 }}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            {{- include "probe" (list . "/healthz") | nindent 12 }}
            periodSeconds: 20
          readinessProbe:
            {{- include "probe" (list . "/readyz") | nindent 12 }}
            periodSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: tmp, mountPath: /var/tmp}
            {{- if .Values.tlsSecret }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.storage.existingClaim | default .Release.Name | quote }}
        - {name: tmp, emptyDir: {}}
        {{- with .Values.tlsSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
{{- if not .Values.storage.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "labels" . | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.storage.size | quote }}}
{{- end }}
{{- if include "isExposed" . }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "labels" . | nindent 4 }}
  # There is no other replica, and people can read their chats while the model is down.
  publishNotReadyAddresses: true
  ports:
    - {name: web, port: {{ .Values.tlsSecret | empty | ternary 80 443 }}, targetPort: web}
{{- end }}

# Three nodes on a PostgreSQL database that you provide. They need two secrets:
#   memactor        MEMACTOR_STORE and MEMACTOR_TOKEN
#   memactor-links  ca.pem, node.pem and node.key, for memactor-0.memactor-nodes and the other pods
apiVersion: v1
kind: Service
metadata:
  name: memactor
spec:
  selector:
    app.kubernetes.io/name: memactor
  ports:
    - name: http
      port: 7411
      targetPort: http
---
apiVersion: v1
kind: Service
metadata:
  name: memactor-nodes
spec:
  clusterIP: None
  # A node owns banks before it is ready, and still takes forwarded calls while it stops.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: memactor
  ports:
    - name: links
      port: 7511
      targetPort: links
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: memactor
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: memactor
---
# Nodes keep nothing on disk. A stable name gives a restarted one its own banks back.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: memactor
spec:
  serviceName: memactor-nodes
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: memactor
  template:
    metadata:
      labels:
        app.kubernetes.io/name: memactor
    spec:
      # Otherwise the services above would set variables that begin with MEMACTOR_.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Longer than the pause below and --drain-timeout together.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: memactor
      containers:
        - name: memactor
          # Replace this with the name under which you pushed the image.
          image: memactor:0.1.0
          args:
            - serve
            - --listen=0.0.0.0:7411
            - --allow-host=memactor
            - --allow-host=memactor.$(POD_NAMESPACE)
            - --allow-host=memactor.$(POD_NAMESPACE).svc
            - --allow-host=memactor.$(POD_NAMESPACE).svc.cluster.local
            - --cluster-listen=0.0.0.0:7511
            - --cluster-advertise=$(POD_NAME).memactor-nodes:7511
            - --certificates=/etc/memactor/links
            - --store-timeout=300
            - --drain-timeout=30
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          envFrom:
            - secretRef:
                name: memactor
          ports:
            - name: http
              containerPort: 7411
            - name: links
              containerPort: 7511
          # The port is closed while the node waits for its database.
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 2
            failureThreshold: 165
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 4
          # It lets the service stop sending before the node stops listening.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: links
              mountPath: /etc/memactor/links
              readOnly: true
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: links
          secret:
            secretName: memactor-links
            defaultMode: 288 # 0440
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}

apiVersion: v1
kind: Service
metadata:
  name: cutwise
spec:
  selector:
    app.kubernetes.io/name: cutwise
  ports:
    - name: http
      port: 80
      targetPort: http

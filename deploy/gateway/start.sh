#!/bin/sh
# Starts the nginx that gives the five services one address. The services check the token themselves.
set -eu
tls="${GATEWAY_TLS_FOLDER:-/tls}"
work="${GATEWAY_WORK_FOLDER:-/tmp}"
token="${COUNTERPLAY_TOKEN:-}"

secure=""
certificates=""
if [ -e "$tls/cert.pem" ] || [ -e "$tls/key.pem" ]; then
    secure=ssl
    certificates="ssl_certificate $tls/cert.pem; ssl_certificate_key $tls/key.pem; ssl_protocols TLSv1.2 TLSv1.3;"
fi
case "${COUNTERPLAY_BIND:-127.0.0.1}" in
    127.* | "[::1]") ;;
    *)
        if [ "${#token}" -lt 16 ] || [ -z "$secure" ]; then
            echo "COUNTERPLAY_BIND=$COUNTERPLAY_BIND exposes the services, which takes COUNTERPLAY_TOKEN" \
                "(at least 16 characters), deploy/tls/cert.pem and deploy/tls/key.pem" >&2
            exit 2
        fi
        ;;
esac

cat >"$work/nginx.conf" <<EOF
daemon off;
worker_processes auto;
pid $work/nginx.pid;
error_log stderr warn;
events { worker_connections 4096; }
http {
    access_log off;
    server_tokens off;
    client_body_temp_path $work/body;
    proxy_temp_path $work/proxy;
    fastcgi_temp_path $work/fastcgi;
    uwsgi_temp_path $work/uwsgi;
    scgi_temp_path $work/scgi;

    # Names are looked up at each call, so a service that is restarted or scaled is found again.
    resolver 127.0.0.11 valid=5s ipv6=off;
    map \$uri \$service {
        ~^/counterplay_api\.v1\.GamesService/ ${GATEWAY_GAMES:-games:50051};
        ~^/counterplay_api\.v1\.SolverService/ ${GATEWAY_SOLVER:-solver:50051};
        ~^/counterplay_api\.v1\.PortfoliosService/ ${GATEWAY_PORTFOLIOS:-portfolios:50051};
        ~^/counterplay_api\.v1\.TrainingService/ ${GATEWAY_TRAINING:-training:50051};
        default ${GATEWAY_JOBS:-jobs:50051};  # also health checks and reflection
    }
    server {
        listen ${GATEWAY_LISTEN:-50051} $secure http2;
        $certificates
        client_max_body_size 0;  # the services enforce the limit, and can say what it is
        keepalive_requests 1000000;
        grpc_connect_timeout 3s;
        grpc_read_timeout 10m;
        location / { grpc_pass grpc://\$service; }
    }
}
EOF
exec nginx -e stderr -c "$work/nginx.conf"

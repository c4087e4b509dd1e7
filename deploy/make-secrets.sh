#!/bin/sh
# Write the cluster's passwords and key (.env) and certificates (tls/) into a folder, by default this one.
# Usage: make-secrets.sh [FOLDER [SUBJECT_ALT_NAMES]]
set -eu
cd "${1:-$(dirname "$0")}"
names="${2:-DNS:nats-1,DNS:nats-2,DNS:nats-3,DNS:localhost,IP:127.0.0.1}"
if [ -e .env ] || [ -e tls ]; then
    echo "There are secrets in $PWD already. Delete .env and tls/ to make new ones." >&2
    exit 1
fi
umask 077

# NATS reads a variable as configuration, where a leading digit would start a number.
for user in CORE WORKER PRODUCER FEED CHECKER; do
    echo "NATS_${user}_PASSWORD=p$(openssl rand -hex 24)"
done > .env
echo "NATS_STORE_KEY=k$(openssl rand -hex 32)" >> .env

mkdir tls
cd tls
# Only what OpenSSL 1.1 and macOS's LibreSSL also take.
cat > extensions <<END
[ca]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[node]
basicConstraints = CA:FALSE
extendedKeyUsage = serverAuth, clientAuth
subjectAltName = $names
authorityKeyIdentifier = keyid
END
issue() {
    name=$1
    shift
    openssl ecparam -name prime256v1 -genkey -noout -out "$name.key"
    openssl req -new -sha256 -key "$name.key" -subj "/CN=memwarden $name" |
        openssl x509 -req -sha256 -days 825 -set_serial "0x$(openssl rand -hex 16)" \
            -extfile extensions -extensions "$name" -out "$name.pem" "$@"
}
issue ca -signkey ca.key
issue node -CA ca.pem -CAkey ca.key
# Without the authority's key, no further node can be let in.
rm ca.key extensions
chmod 644 ca.pem node.pem

#!/usr/bin/env bash
# The whole of scripts/cluster's cluster. It is the first process of its own process, mount and
# network namespaces, so killing it ends every part and every pod.
set -euo pipefail
folder=$1 network=$2 pause=$3
cd "$folder/run"
exec >node.log 2>&1
api_service=10.96.0.1
cgroup=${folder##*/}

run() { "$@" >"$1.log" 2>&1 & }

prepare_folders() {
    mkdir -p lib/containerd log ../images
    mount --bind lib /var/lib
    mount --bind ../images /var/lib/containerd
    rm -rf /var/lib/containerd/io.containerd.{grpc.v1.cri,runtime.*}
    mount --bind log /var/log
    mount -t tmpfs tmpfs /run
    mount --make-rshared /
    if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
        mkdir -p "/sys/fs/cgroup/$cgroup"
    else
        for controller in /sys/fs/cgroup/*/; do mkdir -p "$controller$cgroup"; done
    fi
}

# The kubelet would set these for the whole machine. It reads copies that have what it wants.
shield_kernel_settings() {
    local path value
    while read -r path value; do
        echo "$value" >"${path##*/}"
        mount --bind "${path##*/}" "/proc/sys/$path"
    done <<END
kernel/panic 10
kernel/panic_on_oops 1
kernel/keys/root_maxkeys 1000000
kernel/keys/root_maxbytes 25000000
vm/overcommit_memory 1
vm/panic_on_oom 0
END
}

prepare_network() {
    until ip link set eth0 up; do sleep 0.1; done
    ip link set lo up
    ip address add "$network.2/30" dev eth0
    ip route add default via "$network.1"
    # There is no kube-proxy, so the node itself answers at the address that pods are told.
    ip address add $api_service/32 dev lo
    mkdir cni
    cat >cni/pods.conflist <<END
{
  "cniVersion": "0.4.0",
  "name": "pods",
  "plugins": [{
    "type": "ptp",
    "ipam": {"type": "host-local", "subnet": "$network.128/25", "routes": [{"dst": "0.0.0.0/0"}]}
  }]
}
END
}

start_containerd() {
    cat >containerd.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$pause"
  restrict_oom_score_adj = true
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
  conf_dir = "$PWD/cni"
# A second name for runc, so that a RuntimeClass can be tried.
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes]
  runc.runtime_type = "io.containerd.runc.v2"
  other.runtime_type = "io.containerd.runc.v2"
END
    run containerd --config containerd.toml
    # The store of images also remembers the containers of the last run.
    until ctr version; do sleep 0.1; done
    ctr --namespace k8s.io containers list --quiet | xargs -r ctr --namespace k8s.io containers remove
}

start_control_plane() {
    local token client=(kubectl --kubeconfig admin.yaml)
    token=$(openssl rand -hex 32)
    echo "$token,admin,admin,system:masters" >users.csv
    openssl ecparam -name prime256v1 -genkey -noout -out tokens.key
    openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=kubernetes -keyout api.key -out api.crt \
        -addext "subjectAltName=IP:$network.2,IP:$api_service" \
        -addext keyUsage=digitalSignature,keyCertSign
    run etcd --data-dir etcd --unsafe-no-fsync
    run kube-apiserver --etcd-servers http://127.0.0.1:2379 --authorization-mode RBAC \
        --token-auth-file users.csv --secure-port 443 --advertise-address "$network.2" \
        --tls-cert-file api.crt --tls-private-key-file api.key \
        --service-cluster-ip-range 10.96.0.0/24 --kubelet-preferred-address-types Hostname \
        --service-account-issuer https://kubernetes.default.svc \
        --service-account-key-file tokens.key --service-account-signing-key-file tokens.key
    "${client[@]}" config set-cluster local --server "https://$network.2" --certificate-authority api.crt --embed-certs
    "${client[@]}" config set-credentials admin --token "$token"
    "${client[@]}" config set-context local --cluster local --user admin
    "${client[@]}" config use-context local
    until "${client[@]}" get --raw /readyz; do sleep 0.3; done
    run kube-scheduler --kubeconfig admin.yaml --leader-elect=false --secure-port 0
    run kube-controller-manager --kubeconfig admin.yaml --leader-elect=false --secure-port 0 \
        --service-account-private-key-file tokens.key --root-ca-file api.crt
}

# It asks nobody who they are, so it listens only on the node's own loopback.
start_kubelet() {
    cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 127.0.0.1
authentication:
  anonymous: {enabled: true}
  webhook: {enabled: false}
authorization: {mode: AlwaysAllow}
cgroupRoot: /$cgroup
evictionHard: {}
failSwapOn: false
imageGCHighThresholdPercent: 100
makeIPTablesUtilChains: false
oomScoreAdj: 0
resolvConf: ""
END
    run kubelet --config kubelet.yaml --kubeconfig admin.yaml --hostname-override localhost --node-ip "$network.2"
}

# With no provisioner, each claim takes one of these folders.
offer_volumes() {
    local number
    for number in 1 2 3 4 5; do
        install -d -m 777 "/var/lib/volumes/$number"
        kubectl --kubeconfig admin.yaml create -f - <<END
apiVersion: v1
kind: PersistentVolume
metadata: {name: volume-$number}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Ti}
  hostPath: {path: /var/lib/volumes/$number}
END
    done
}

prepare_folders
shield_kernel_settings
prepare_network
start_containerd
start_control_plane
start_kubelet
cp admin.yaml kubeconfig
offer_volumes
wait

# shellcheck shell=bash

kubernetes_programs="$own_folder/kubernetes/bin"

# What scripts/cluster needs. Helm and kubectl come with it.
plan_kubernetes() {
    need has_kubernetes install_kubernetes "Install Kubernetes, etcd and Helm from conda-forge into $own_folder"
    need has_pod_network "apt_install containernetworking-plugins iproute2" \
        "Install the network plugins for pods with apt"
}

can_run_a_cluster() { has apt-get && passes find_conda; }
has_kubernetes() { test -x "$kubernetes_programs/kubelet" -a -x "$kubernetes_programs/helm"; }
has_pod_network() { test -x /usr/lib/cni/ptp && has ip; }

install_kubernetes() {
    install_from_conda kubernetes kubernetes-{server,node,client}=1.34 etcd kubernetes-helm
}

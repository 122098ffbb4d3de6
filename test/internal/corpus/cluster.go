package corpus

import (
	"fmt"
	"sort"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

const (
	podsPerNode           = 30
	workloadsPerNamespace = 8
	largestWorkload       = 500
)

// Cluster is the pods of a cluster. The pods of a workload are adjacent, as they are in a list.
//
// One workload in k has k pods or more, up to 500 or a tenth of the cluster, so half of all workloads
// are singletons. Each pod has its own name, UID, times, address, token volume, container IDs and
// managedFields.
type Cluster struct {
	seed   uint64
	pods   int
	starts []int // the index of each workload's first pod
}

// NewCluster lays out a cluster. It makes no pod yet.
func NewCluster(seed uint64, pods int) *Cluster {
	c := &Cluster{seed: seed, pods: pods}
	sizes := newRandom(seed, "sizes")
	largest := float64(min(largestWorkload, max(1, pods/10)))
	for start := 0; start < pods; start += int(min(1/(1-sizes.Float64()), largest)) {
		c.starts = append(c.starts, start)
	}
	return c
}

func (c *Cluster) Len() int { return c.pods }

func (c *Cluster) Object(index, version int) runtime.Object { return c.Pod(index, version) }

// Pod returns a running pod. In each odd version its first container has restarted and is not ready,
// and in the next it is ready again.
func (c *Cluster) Pod(index, version int) *corev1.Pod {
	workload := sort.SearchInts(c.starts, index+1) - 1
	pod := podTemplate(c.seed, workload)
	r := newRandom(c.seed, "pod", index)
	node := r.IntN(c.pods/podsPerNode + 1)

	pod.Name = pod.GenerateName + r.suffix(3) + fmt.Sprintf("%02x", index-c.starts[workload])
	pod.UID = r.uid()
	pod.ResourceVersion = resourceVersion(c, index, version)
	pod.CreationTimestamp = r.moment()
	pod.ManagedFields = []metav1.ManagedFieldsEntry{managedBy("kube-controller-manager", "v1", "", pod.CreationTimestamp, templateFields(pod))}
	pod.Spec.NodeName = nodeName(node)
	addTokenVolume(&pod.Spec, "kube-api-access-"+r.suffix(5))

	address := fmt.Sprintf("10.%d.%d.%d", 128+index>>16, index>>8&255, index&255)
	changed := c.setStatus(pod, r, nodeIP(node), address, version)
	pod.ManagedFields = append(pod.ManagedFields, managedBy("kubelet", "v1", "status", changed, statusFields(&pod.Status)))
	if workload%2 == 0 {
		pod.Annotations["network.example.com/status"] = fmt.Sprintf(`[{"interface":"eth0","ips":[%q],"mac":%q,"default":true}]`, address, r.hex(12))
	}
	return pod
}

// addTokenVolume does what the ServiceAccount admission plugin does.
func addTokenVolume(spec *corev1.PodSpec, name string) {
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		DefaultMode: ptr.To[int32](0o644),
		Sources: []corev1.VolumeProjection{
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{ExpirationSeconds: ptr.To[int64](3607), Path: "token"}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"}, Items: []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
			}},
			{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{Path: "namespace", FieldRef: fieldRef("metadata.namespace")}}}},
		},
	}}})
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i].VolumeMounts = append(containers[i].VolumeMounts,
				corev1.VolumeMount{Name: name, ReadOnly: true, MountPath: "/var/run/secrets/kubernetes.io/serviceaccount"})
		}
	}
}

// setStatus does what the kubelet does, and returns when the status last changed.
func (c *Cluster) setStatus(pod *corev1.Pod, r random, hostIP, podIP string, version int) metav1.Time {
	created := pod.CreationTimestamp
	started := after(created, r.between(2, 40))
	changed := after(started, 5+600*version)
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodRunning, QOSClass: corev1.PodQOSBurstable, StartTime: &created,
		HostIP: hostIP, HostIPs: []corev1.HostIP{{IP: hostIP}}, PodIP: podIP, PodIPs: []corev1.PodIP{{IP: podIP}},
		Conditions: []corev1.PodCondition{
			{Type: corev1.PodReadyToStartContainers, Status: corev1.ConditionTrue, LastTransitionTime: started},
			{Type: corev1.PodInitialized, Status: corev1.ConditionTrue, LastTransitionTime: started},
			{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: created},
		},
	}
	ready := version%2 == 0
	for _, kind := range []corev1.PodConditionType{corev1.PodReady, corev1.ContainersReady} {
		condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: changed}
		if !ready {
			condition.Status, condition.Reason = corev1.ConditionFalse, "ContainersNotReady"
			condition.Message = "containers with unready status: [" + pod.Spec.Containers[0].Name + "]"
		}
		pod.Status.Conditions = append(pod.Status.Conditions, condition)
	}

	containerID := func(name string, restarts int) string {
		return "containerd://" + newRandom(c.seed, string(pod.UID)+name, restarts).hex(64)
	}
	status := func(container corev1.Container) corev1.ContainerStatus {
		s := corev1.ContainerStatus{
			Name: container.Name, Ready: true, Started: new(true), ContainerID: containerID(container.Name, 0),
			Image: container.Image, ImageID: container.Image + "@sha256:" + newRandom(c.seed, container.Image).hex(64),
			State:     corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}},
			Resources: container.Resources.DeepCopy(), AllocatedResources: container.Resources.Requests.DeepCopy(),
		}
		for _, mount := range container.VolumeMounts {
			s.VolumeMounts = append(s.VolumeMounts, corev1.VolumeMountStatus{Name: mount.Name, MountPath: mount.MountPath, ReadOnly: mount.ReadOnly})
		}
		return s
	}
	for _, container := range pod.Spec.InitContainers {
		s := status(container)
		s.Started = new(false)
		s.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			Reason: "Completed", StartedAt: after(created, 1), FinishedAt: started, ContainerID: s.ContainerID,
		}}
		pod.Status.InitContainerStatuses = append(pod.Status.InitContainerStatuses, s)
	}
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status(container))
	}
	if restarts := (version + 1) / 2; restarts > 0 {
		restarted := after(started, 600*(2*restarts-1))
		s := &pod.Status.ContainerStatuses[0]
		s.Ready, s.RestartCount, s.ContainerID = ready, int32(restarts), containerID(s.Name, restarts)
		s.State.Running.StartedAt = restarted
		s.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
			ExitCode: 1, Reason: "Error", StartedAt: started, FinishedAt: after(restarted, -1), ContainerID: containerID(s.Name, restarts-1),
		}
	}
	return changed
}

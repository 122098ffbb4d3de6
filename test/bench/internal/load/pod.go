package load

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var created = metav1.NewTime(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))

// Pod returns a running pod with two containers and managed fields, which takes
// about 5.5 KB as protobuf.
func Pod(i, version int) *corev1.Pod {
	p := &corev1.Pod{ObjectMeta: objectMeta(i, version)}
	p.CreationTimestamp = created
	p.Labels = map[string]string{"app": "storefront", "tier": "web", "pod-template-hash": "7d9c5b6f84", "release": "stable"}
	p.Annotations = map[string]string{"prometheus.io/scrape": "true", "checksum/config": strings.Repeat("9f", 32)}
	p.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "storefront-7d9c5b6f84", UID: p.UID, Controller: new(true),
	}}
	p.ManagedFields = []metav1.ManagedFieldsEntry{managedFields("kube-controller-manager", 32), managedFields("kubelet", 12)}
	p.Spec = corev1.PodSpec{
		NodeName: "node-17", ServiceAccountName: "storefront", SchedulerName: "default-scheduler",
		RestartPolicy: corev1.RestartPolicyAlways, DNSPolicy: corev1.DNSClusterFirst,
		Volumes: []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "storefront"}}}},
	}
	p.Status = corev1.PodStatus{Phase: corev1.PodRunning, HostIP: "192.0.2.17", PodIP: "192.0.2.130", StartTime: &created}
	for _, kind := range []corev1.PodConditionType{corev1.PodScheduled, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady} {
		p.Status.Conditions = append(p.Status.Conditions, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: created})
	}
	for _, name := range []string{"server", "proxy"} {
		c := container(name)
		p.Spec.Containers = append(p.Spec.Containers, c)
		p.Status.ContainerStatuses = append(p.Status.ContainerStatuses, corev1.ContainerStatus{
			Name: name, Ready: true, Image: c.Image, ImageID: "sha256:" + strings.Repeat("c4", 32), ContainerID: "containerd://" + strings.Repeat("e1", 32),
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: created}},
		})
	}
	return p
}

func container(name string) corev1.Container {
	size := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m"), corev1.ResourceMemory: resource.MustParse("512Mi")}
	c := corev1.Container{
		Name: name, Image: "example.com/storefront/" + name + ":v1.42.0", ImagePullPolicy: corev1.PullIfNotPresent,
		Args:         []string{"--config=/etc/storefront/config.yaml", "--log-format=json"},
		Ports:        []corev1.ContainerPort{{Name: "http", ContainerPort: 8080, Protocol: corev1.ProtocolTCP}},
		Resources:    corev1.ResourceRequirements{Requests: size, Limits: size},
		VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/etc/storefront", ReadOnly: true}},
	}
	for i := range 12 {
		c.Env = append(c.Env, corev1.EnvVar{Name: fmt.Sprint("STOREFRONT_SETTING_", i), Value: fmt.Sprint("value-of-setting-", i)})
	}
	return c
}

func managedFields(manager string, n int) metav1.ManagedFieldsEntry {
	fields := make([]string, n)
	for i := range fields {
		fields[i] = fmt.Sprintf(`"k:{\"name\":\"SETTING_%d\"}":{".":{},"f:name":{},"f:value":{}}`, i)
	}
	return metav1.ManagedFieldsEntry{
		Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: "v1", Time: &created,
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(`{"f:env":{` + strings.Join(fields, ",") + "}}"),
	}
}

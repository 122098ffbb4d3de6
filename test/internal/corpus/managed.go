package corpus

import (
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fields is a set of field paths in the notation of managedFields.
type fields map[string]any

// leaves is the set of the named fields. "." stands for the parent itself.
func leaves(names string) fields {
	set := fields{}
	for name := range strings.FieldsSeq(names) {
		if name != "." {
			name = "f:" + name
		}
		set[name] = fields{}
	}
	return set
}

// with adds a child, unless it has no more than its own ".".
func (f fields) with(name string, child fields) fields {
	if _, dot := child["."]; !dot || len(child) > 1 {
		f["f:"+name] = child
	}
	return f
}

func keysOf[K ~string, V any](m map[K]V) fields {
	set := leaves(".")
	for key := range m {
		set["f:"+string(key)] = fields{}
	}
	return set
}

// itemsOf is the set of a list whose items are told apart by the field key.
func itemsOf[T any](items []T, key string, describe func(T) (string, fields)) fields {
	set := leaves(".")
	for _, item := range items {
		value, child := describe(item)
		set[fmt.Sprintf("k:{%q:%q}", key, value)] = child
	}
	return set
}

func managedBy(manager, apiVersion, subresource string, at metav1.Time, set fields) metav1.ManagedFieldsEntry {
	entry := metav1.ManagedFieldsEntry{
		Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: apiVersion, Time: &at,
		FieldsType: "FieldsV1", FieldsV1: &metav1.FieldsV1{}, Subresource: subresource,
	}
	raw, err := json.Marshal(set)
	if err == nil {
		err = entry.FieldsV1.UnmarshalJSON(raw)
	}
	if err != nil {
		panic(err) // nested maps of strings always encode
	}
	return entry
}

// templateFields is what the creator of a pod owns.
func templateFields(pod *corev1.Pod) fields {
	metadata := leaves("generateName").with("labels", keysOf(pod.Labels)).with("annotations", keysOf(pod.Annotations)).
		with("ownerReferences", itemsOf(pod.OwnerReferences, "uid", func(o metav1.OwnerReference) (string, fields) { return string(o.UID), fields{} }))
	spec := leaves("dnsPolicy enableServiceLinks restartPolicy schedulerName securityContext serviceAccount serviceAccountName terminationGracePeriodSeconds").
		with("containers", itemsOf(pod.Spec.Containers, "name", containerFields)).
		with("initContainers", itemsOf(pod.Spec.InitContainers, "name", containerFields)).
		with("volumes", itemsOf(pod.Spec.Volumes, "name", func(v corev1.Volume) (string, fields) {
			return v.Name, leaves(". name").with("configMap", leaves(". defaultMode name"))
		}))
	return fields{}.with("metadata", metadata).with("spec", spec)
}

func containerFields(c corev1.Container) (string, fields) {
	set := leaves(". args image imagePullPolicy name ports terminationMessagePath terminationMessagePolicy").
		with("env", itemsOf(c.Env, "name", func(e corev1.EnvVar) (string, fields) { return e.Name, leaves(". name value") })).
		with("resources", leaves(".").with("limits", keysOf(c.Resources.Limits)).with("requests", keysOf(c.Resources.Requests))).
		with("volumeMounts", itemsOf(c.VolumeMounts, "mountPath", func(m corev1.VolumeMount) (string, fields) {
			return m.MountPath, leaves(". mountPath name")
		}))
	for name, probe := range map[string]*corev1.Probe{"livenessProbe": c.LivenessProbe, "readinessProbe": c.ReadinessProbe} {
		if probe != nil {
			set.with(name, leaves(". failureThreshold periodSeconds successThreshold timeoutSeconds").with("httpGet", leaves(". path port scheme")))
		}
	}
	return c.Name, set
}

// statusFields is what the kubelet owns. It names the pod's address, so no two pods have the same.
func statusFields(status *corev1.PodStatus) fields {
	return fields{}.with("status", leaves("containerStatuses hostIP hostIPs phase podIP startTime").
		with("conditions", itemsOf(status.Conditions, "type", func(c corev1.PodCondition) (string, fields) {
			return string(c.Type), leaves(". lastProbeTime lastTransitionTime status type")
		})).
		with("podIPs", itemsOf(status.PodIPs, "ip", func(ip corev1.PodIP) (string, fields) { return ip.IP, leaves(". ip") })))
}

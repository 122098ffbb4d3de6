package corpus

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// podTemplate returns what the pods of one workload have in common, with the server's defaults.
func podTemplate(seed uint64, workload int) *corev1.Pod {
	r := newRandom(seed, "workload", workload)
	namespace := workload / workloadsPerNamespace
	team := newRandom(seed, "namespace", namespace).word()
	app, hash := r.name(), r.suffix(10)
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: app + "-" + hash + "-", Namespace: fmt.Sprintf("team-%04d-%s", namespace, team), Generation: 1,
			Labels:      map[string]string{"app.kubernetes.io/name": app, "pod-template-hash": hash, "team": team},
			Annotations: map[string]string{"checksum/config": r.hex(64)},
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app + "-" + hash, UID: r.uid(), Controller: new(true), BlockOwnerDeletion: new(true),
			}},
		},
		Spec: corev1.PodSpec{
			ServiceAccountName: app, DeprecatedServiceAccount: app, SchedulerName: corev1.DefaultSchedulerName,
			RestartPolicy: corev1.RestartPolicyAlways, DNSPolicy: corev1.DNSClusterFirst, SecurityContext: &corev1.PodSecurityContext{},
			TerminationGracePeriodSeconds: new(pick[int64](r, 30, 30, 60, 120)), EnableServiceLinks: new(true),
			Priority: ptr.To[int32](0), PreemptionPolicy: new(corev1.PreemptLowerPriority),
		},
	}
	for range r.IntN(6) {
		pod.Labels["example.com/"+r.word()] = r.name()
	}
	for range r.IntN(4) {
		pod.Annotations["example.com/"+r.name()] = r.setting()
	}
	addPlacement(&pod.Spec, r, app)

	main := container(r, app)
	for i := range r.IntN(4) {
		name := fmt.Sprint(r.word(), "-", i)
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: volumeSource(r, app+"-"+name)})
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: "/etc/" + app + "/" + name, ReadOnly: r.percent(60)})
	}
	pod.Spec.Containers = []corev1.Container{main}
	if r.percent(35) { // one of the few sidecars that the whole cluster uses
		sidecar := pick(r, "mesh-proxy", "log-shipper", "secrets-agent")
		pod.Spec.Containers = append(pod.Spec.Containers, container(newRandom(seed, sidecar), sidecar))
	}
	if r.percent(20) {
		setup := container(r, "init-"+r.word())
		setup.Ports, setup.LivenessProbe, setup.ReadinessProbe = nil, nil, nil
		pod.Spec.InitContainers = []corev1.Container{setup}
	}
	return pod
}

func addPlacement(spec *corev1.PodSpec, r random, app string) {
	if r.percent(30) {
		pool := pick(r, "general", "compute", "memory", "spot")
		spec.NodeSelector = map[string]string{"kubernetes.io/os": "linux", "example.com/pool": pool}
		spec.Tolerations = []corev1.Toleration{{Key: "example.com/pool", Operator: corev1.TolerationOpEqual, Value: pool, Effect: corev1.TaintEffectNoSchedule}}
	}
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
			Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: ptr.To[int64](300),
		})
	}
	if r.percent(30) {
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{
				LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app.kubernetes.io/name": app}}, TopologyKey: corev1.LabelHostname,
			}}},
		}}
	}
}

func volumeSource(r random, name string) corev1.VolumeSource {
	switch r.IntN(3) {
	case 0:
		return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	case 1:
		return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name, DefaultMode: ptr.To[int32](0o644)}}
	}
	return corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: name}, DefaultMode: ptr.To[int32](0o644),
	}}
}

func fieldRef(path string) *corev1.ObjectFieldSelector {
	return &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: path}
}

func secretKey(name, key string) *corev1.SecretKeySelector {
	return &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Key: key}
}

func container(r random, name string) corev1.Container {
	port := pick[int32](r, 8080, 8080, 8443, 9090, int32(r.between(3000, 9999)))
	c := corev1.Container{
		Name: name, Image: r.image(name), ImagePullPolicy: corev1.PullIfNotPresent,
		Ports:                  []corev1.ContainerPort{{Name: "http", ContainerPort: port, Protocol: corev1.ProtocolTCP}},
		TerminationMessagePath: corev1.TerminationMessagePathDefault, TerminationMessagePolicy: corev1.TerminationMessageReadFile,
		Resources: corev1.ResourceRequirements{Requests: resources(r)},
	}
	if r.percent(60) {
		c.Resources.Limits = resources(r)
	}
	for range r.IntN(6) {
		c.Args = append(c.Args, "--"+r.name()+"="+r.setting())
	}
	for i := range r.IntN(14) {
		variable := corev1.EnvVar{Name: strings.ToUpper(fmt.Sprint(r.word(), "_", r.word(), "_", i))}
		switch r.IntN(8) {
		case 0:
			variable.ValueFrom = &corev1.EnvVarSource{FieldRef: fieldRef(pick(r, "metadata.name", "metadata.namespace", "status.podIP"))}
		case 1:
			variable.ValueFrom = &corev1.EnvVarSource{SecretKeyRef: secretKey(name, r.name())}
		default:
			variable.Value = r.setting()
		}
		c.Env = append(c.Env, variable)
	}
	if r.percent(65) {
		c.LivenessProbe, c.ReadinessProbe = probe(r, "/healthz", port), probe(r, "/readyz", port)
	}
	if r.percent(50) {
		c.SecurityContext = &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), RunAsNonRoot: new(true), RunAsUser: new(pick[int64](r, 1000, 65532, 65534)),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		}
	}
	return c
}

func resources(r random) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse(pick(r, "10m", "50m", "100m", "250m", "500m", "1", "2")),
		corev1.ResourceMemory: resource.MustParse(pick(r, "64Mi", "128Mi", "256Mi", "512Mi", "1Gi", "2Gi", "4Gi")),
	}
}

func probe(r random, path string, port int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:   corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(port), Scheme: corev1.URISchemeHTTP}},
		TimeoutSeconds: pick[int32](r, 1, 1, 5), PeriodSeconds: pick[int32](r, 10, 10, 30), SuccessThreshold: 1, FailureThreshold: 3,
	}
}

// duration is the text of a timeout.
func duration(r random) string { return (time.Duration(r.between(1, 90)) * time.Minute).String() }

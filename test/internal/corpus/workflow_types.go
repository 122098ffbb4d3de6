package corpus

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	WorkflowKind     = schema.GroupVersionKind{Group: "corpus.example.com", Version: "v1", Kind: "Workflow"}
	WorkflowResource = WorkflowKind.GroupVersion().WithResource("workflows")
)

// AddToScheme registers [Workflow], its list, and the options and events of their group.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(WorkflowKind.GroupVersion(), &Workflow{}, &WorkflowList{})
	metav1.AddToGroupVersion(scheme, WorkflowKind.GroupVersion())
	return nil
}

// Workflow is a custom resource for one run of a graph of steps. Its spec is a copy of its template's.
type Workflow struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              WorkflowSpec   `json:"spec"`
	Status            WorkflowStatus `json:"status"`
}

type WorkflowList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Workflow `json:"items"`
}

type WorkflowSpec struct {
	Entrypoint         string      `json:"entrypoint,omitempty"`
	ServiceAccountName string      `json:"serviceAccountName,omitempty"`
	Arguments          []Parameter `json:"arguments,omitempty"`
	Steps              []Step      `json:"steps,omitempty"`
}

type Step struct {
	Name         string            `json:"name"`
	Dependencies []string          `json:"dependencies,omitempty"`
	Inputs       *Values           `json:"inputs,omitempty"`
	Outputs      *Values           `json:"outputs,omitempty"`
	Container    *corev1.Container `json:"container,omitempty"`
	Script       string            `json:"script,omitempty"`
	Timeout      string            `json:"timeout,omitempty"`
	Retries      *int32            `json:"retries,omitempty"`
}

// Values is what a step takes or gives.
type Values struct {
	Parameters []Parameter `json:"parameters,omitempty"`
	Artifacts  []Artifact  `json:"artifacts,omitempty"`
	ExitCode   *string     `json:"exitCode,omitempty"`
}

type Parameter struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

type Artifact struct {
	Name        string                    `json:"name"`
	Path        string                    `json:"path,omitempty"`
	Bucket      string                    `json:"bucket,omitempty"`
	Key         string                    `json:"key,omitempty"`
	Credentials *corev1.SecretKeySelector `json:"credentials,omitempty"`
}

type WorkflowStatus struct {
	Phase     string          `json:"phase,omitempty"`
	Progress  string          `json:"progress,omitempty"`
	StartedAt metav1.Time     `json:"startedAt,omitzero"`
	Nodes     map[string]Node `json:"nodes,omitempty"`
}

// Node is the state of one step in one run.
type Node struct {
	ID                string           `json:"id"`
	Name              string           `json:"name"`
	StepName          string           `json:"stepName"`
	Type              string           `json:"type"`
	BoundaryID        string           `json:"boundaryID,omitempty"`
	Phase             string           `json:"phase"`
	Message           string           `json:"message,omitempty"`
	HostNodeName      string           `json:"hostNodeName,omitempty"`
	StartedAt         metav1.Time      `json:"startedAt,omitzero"`
	FinishedAt        metav1.Time      `json:"finishedAt,omitzero"`
	ResourcesDuration map[string]int64 `json:"resourcesDuration,omitempty"`
	Inputs            *Values          `json:"inputs,omitempty"`
	Outputs           *Values          `json:"outputs,omitempty"`
	Children          []string         `json:"children,omitempty"`
}

func (w *Workflow) DeepCopyObject() runtime.Object { return w.DeepCopy() }

func (w *Workflow) DeepCopy() *Workflow {
	out := *w
	w.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	out.Spec.Arguments = slices.Clone(w.Spec.Arguments)
	out.Spec.Steps = slices.Clone(w.Spec.Steps)
	for i := range out.Spec.Steps {
		s := &out.Spec.Steps[i]
		s.Dependencies, s.Inputs, s.Outputs = slices.Clone(s.Dependencies), s.Inputs.deepCopy(), s.Outputs.deepCopy()
		s.Container, s.Retries = s.Container.DeepCopy(), clonePointer(s.Retries)
	}
	out.Status.Nodes = maps.Clone(w.Status.Nodes)
	for id, n := range out.Status.Nodes {
		n.ResourcesDuration, n.Children = maps.Clone(n.ResourcesDuration), slices.Clone(n.Children)
		n.Inputs, n.Outputs = n.Inputs.deepCopy(), n.Outputs.deepCopy()
		out.Status.Nodes[id] = n
	}
	return &out
}

func (l *WorkflowList) DeepCopyObject() runtime.Object {
	out := *l
	l.ListMeta.DeepCopyInto(&out.ListMeta)
	out.Items = slices.Clone(l.Items)
	for i := range out.Items {
		out.Items[i] = *out.Items[i].DeepCopy()
	}
	return &out
}

func (v *Values) deepCopy() *Values {
	if v == nil {
		return nil
	}
	out := &Values{Parameters: slices.Clone(v.Parameters), Artifacts: slices.Clone(v.Artifacts), ExitCode: clonePointer(v.ExitCode)}
	for i := range out.Artifacts {
		out.Artifacts[i].Credentials = out.Artifacts[i].Credentials.DeepCopy()
	}
	return out
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

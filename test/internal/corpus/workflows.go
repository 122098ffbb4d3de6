package corpus

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// WorkflowNamespace holds every generated workflow.
const WorkflowNamespace = "default"

// Workflows is runs of a set of templates, each of 6 to 14 steps. A run's template is chosen at random.
// Each run has its own arguments, and a status node for each step with its own ID, times, host and outputs.
type Workflows struct {
	seed            uint64
	runs, templates int
}

func NewWorkflows(seed uint64, runs, templates int) *Workflows {
	return &Workflows{seed: seed, runs: runs, templates: templates}
}

func (w *Workflows) Len() int { return w.runs }

func (w *Workflows) Object(index, version int) runtime.Object { return w.Workflow(index, version) }

// Workflow returns a run whose last step is under way. In each version that step has been retried once more.
func (w *Workflows) Workflow(index, version int) *Workflow {
	r := newRandom(w.seed, "run", index)
	template, spec := workflowTemplate(newRandom(w.seed, "template", r.IntN(w.templates)))
	for i := range spec.Arguments[:2] {
		spec.Arguments[i].Value = r.hex(20)
	}
	created := r.moment()
	run := &Workflow{
		TypeMeta: metav1.TypeMeta{APIVersion: WorkflowKind.GroupVersion().String(), Kind: WorkflowKind.Kind},
		ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprintf("%s-%s%03x", template, r.suffix(2), index), GenerateName: template + "-", Namespace: WorkflowNamespace,
			UID: r.uid(), ResourceVersion: resourceVersion(w, index, version), Generation: int64(len(spec.Steps) + version), CreationTimestamp: created,
			Labels:      map[string]string{"corpus.example.com/template": template, "corpus.example.com/phase": "Running"},
			Annotations: map[string]string{"corpus.example.com/trace": r.hex(32)},
		},
		Spec: spec,
		Status: WorkflowStatus{
			Phase: "Running", Progress: fmt.Sprintf("%d/%d", len(spec.Steps)-1, len(spec.Steps)), StartedAt: created, Nodes: map[string]Node{},
		},
	}
	changed := addNodes(run, r, version)
	run.ManagedFields = []metav1.ManagedFieldsEntry{
		managedBy("submitter", run.APIVersion, "", created, leaves("spec").with("metadata", leaves("generateName").with("annotations", keysOf(run.Annotations)))),
		managedBy("workflow-controller", run.APIVersion, "", changed, leaves("status").with("metadata", fields{}.with("labels", keysOf(run.Labels)))),
	}
	return run
}

func workflowTemplate(r random) (name string, spec WorkflowSpec) {
	name = r.name()
	spec = WorkflowSpec{Entrypoint: "main", ServiceAccountName: name}
	for range r.between(3, 8) {
		spec.Arguments = append(spec.Arguments, Parameter{Name: r.name(), Value: r.setting()})
	}
	for i := range r.between(6, 14) {
		c := container(r, "main")
		c.Ports, c.LivenessProbe, c.ReadinessProbe = nil, nil, nil
		step := Step{
			Name: fmt.Sprint(r.name(), "-", i), Container: &c, Timeout: duration(r), Retries: new(int32(r.IntN(4))), Inputs: &Values{},
			Outputs: &Values{Parameters: []Parameter{{Name: r.word()}}, Artifacts: []Artifact{{Name: r.word(), Path: "/tmp/" + r.name()}}},
		}
		for _, argument := range spec.Arguments {
			if r.percent(35) {
				step.Inputs.Parameters = append(step.Inputs.Parameters, Parameter{Name: argument.Name})
			}
		}
		if i > 0 {
			step.Dependencies = []string{spec.Steps[r.IntN(i)].Name}
		}
		if r.percent(30) {
			var script strings.Builder
			for range r.between(3, 15) {
				fmt.Fprintf(&script, "%s --%s \"%s\"\n", r.word(), r.name(), r.setting())
			}
			step.Script = script.String()
		}
		spec.Steps = append(spec.Steps, step)
	}
	return name, spec
}

// addNodes does what the controller does, and returns when the last node started.
func addNodes(run *Workflow, r random, retries int) metav1.Time {
	arguments := map[string]string{}
	for _, argument := range run.Spec.Arguments {
		arguments[argument.Name] = argument.Value
	}
	ids := map[string]string{}
	now := run.CreationTimestamp
	for i, step := range run.Spec.Steps {
		id := fmt.Sprint(run.Name, "-", r.Uint32())
		ids[step.Name] = id
		node := Node{
			ID: id, Name: run.Name + "." + step.Name, StepName: step.Name, Type: "Pod", BoundaryID: run.Name,
			Phase: "Running", HostNodeName: nodeName(r.IntN(200)), StartedAt: now, Inputs: step.Inputs.deepCopy(),
		}
		for j, parameter := range node.Inputs.Parameters {
			node.Inputs.Parameters[j].Value = arguments[parameter.Name]
		}
		if i < len(run.Spec.Steps)-1 {
			seconds := r.between(5, 600)
			now = after(now, seconds)
			node.Phase, node.FinishedAt = "Succeeded", now
			node.ResourcesDuration = map[string]int64{"cpu": int64(seconds), "memory": int64(seconds * r.between(1, 9))}
			node.Outputs = step.Outputs.deepCopy()
			node.Outputs.ExitCode, node.Outputs.Parameters[0].Value = new("0"), r.setting()
			artifact := &node.Outputs.Artifacts[0]
			artifact.Bucket, artifact.Key, artifact.Credentials = "artifacts", id+"/"+artifact.Name+".tgz", secretKey("artifact-store", "token")
		} else if retries > 0 {
			now = after(now, 60*retries)
			node.StartedAt, node.Message = now, fmt.Sprintf("attempt %d, after exit code 1", retries+1)
		}
		run.Status.Nodes[id] = node
		for _, dependency := range step.Dependencies {
			parent := run.Status.Nodes[ids[dependency]]
			parent.Children = append(parent.Children, id)
			run.Status.Nodes[parent.ID] = parent
		}
	}
	return now
}

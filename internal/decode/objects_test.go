package decode

import (
	"encoding/json"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Widget is a custom resource with a field for each method of a plan. The copies of these types are
// shallow, since no test changes one.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              WidgetSpec `json:"spec"`
}

type WidgetSpec struct {
	*Promoted
	hidden
	Text     string                 `json:"text"`
	Flag     bool                   `json:"flag"`
	Small    int8                   `json:"small"`
	Size     *int64                 `json:"size"`
	Count    uint16                 `json:"count"`
	Ratio    float32                `json:"ratio"`
	Bytes    []byte                 `json:"bytes"`
	Texts    []string               `json:"texts"`
	Data     map[string]string      `json:"data"`
	Children []WidgetSpec           `json:"children"`
	ByName   map[string]*WidgetSpec `json:"byName"`
	Limits   corev1.ResourceList    `json:"limits"`
	Any      any                    `json:"any"`
	At       metav1.Time            `json:"at"`
	Micro    *metav1.MicroTime      `json:"micro"`
	Port     intstr.IntOrString     `json:"port"`
	Raw      runtime.RawExtension   `json:"raw"`
	Amount   resource.Quantity      `json:"amount"`
	Kept     keeper                 `json:"kept"`
	Selves   []selfPointer          `json:"selves"`
	Upper    upperText              `json:"upper"`
	Quoted   quoted                 `json:"quoted"`
}

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Widget `json:"items"`
}

// UnregisteredList is in no scheme.
type UnregisteredList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []*Widget `json:"items"`
}

// Picky decodes itself, and refuses to be without a size.
type Picky struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Size              int `json:"size"`
}

type PickyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []*Picky `json:"items"`
}

var errNoSize = errors.New("no size")

func (p *Picky) UnmarshalJSON(data []byte) error {
	type plain Picky
	if err := json.Unmarshal(data, (*plain)(p)); err != nil || p.Size != 0 {
		return err
	}
	return errNoSize
}

// Kindless has no field for its kind.
type Kindless struct {
	metav1.TypeMeta `json:"-"`
}

// Greedy keeps the protobuf bytes that it is given.
type Greedy struct {
	metav1.TypeMeta
	Bytes []byte
}

func (g *Greedy) Reset()                      { *g = Greedy{} }
func (g *Greedy) Unmarshal(data []byte) error { g.Bytes = data; return nil }

func (w Widget) DeepCopyObject() runtime.Object           { return &w }
func (l WidgetList) DeepCopyObject() runtime.Object       { return &l }
func (l UnregisteredList) DeepCopyObject() runtime.Object { return &l }
func (p Picky) DeepCopyObject() runtime.Object            { return &p }
func (l PickyList) DeepCopyObject() runtime.Object        { return &l }
func (k Kindless) DeepCopyObject() runtime.Object         { return &k }
func (g Greedy) DeepCopyObject() runtime.Object           { return &g }

type Promoted struct {
	Deep string `json:"deep"`
	Text string `json:"text"` // hidden by WidgetSpec's
}

type hidden struct {
	Reached int `json:"reached"`
}

// keeper keeps its argument, and refuses 13.
type keeper struct{ Bytes []byte }

func (k *keeper) UnmarshalJSON(data []byte) error {
	if k.Bytes = data; string(data) == "13" {
		return errors.New("unlucky")
	}
	return nil
}

// selfPointer keeps a pointer into its receiver.
type selfPointer struct {
	Text string
	Self *string
}

func (s *selfPointer) UnmarshalJSON(data []byte) error {
	s.Text, s.Self = string(data), &s.Text
	return nil
}

type upperText string

func (u *upperText) UnmarshalText(text []byte) error {
	*u = upperText(strings.ToUpper(string(text)))
	return nil
}

type quoted struct {
	N    int    `json:"n,string"`
	Kept keeper `json:"kept"`
}

func widget(spec string) string {
	return `{"apiVersion":"test.example.com/v1","kind":"Widget","metadata":{"name":"w"},"spec":` + spec + `}`
}

func widgetList(items ...string) string {
	return `{"apiVersion":"test.example.com/v1","items":[` + strings.Join(items, ",") + `],"kind":"WidgetList","metadata":{"continue":"c","resourceVersion":"9"}}`
}

const fullSpec = `{"deep":"d","reached":1,"text":"a\n\u00e9\"é世😀","flag":true,"small":-128,"size":9223372036854775807,"count":65535,` +
	`"ratio":1.5e-3,"bytes":"AQID","texts":["x",null,""],"data":{"a":"b","c":null},"children":[{"texts":[]},{"children":[{},{"text":"t"}]}],` +
	`"byName":{"a":{"data":{}},"b":null},"limits":{"cpu":"100m","memory":1},"any":{"i":1,"f":1.0,"e":1e3,"big":9223372036854775808,"z":-0,"l":[[],{},null,false]},` +
	`"at":"2024-02-29T01:02:03+05:30","micro":"2024-01-01T00:00:00.000001Z","port":"http","raw":{"k": [1, 2]},"amount":"1Gi",` +
	`"kept":{"a":1},"selves":[1,2,3],"upper":"up","quoted":{"n":"7","kept":"k"},"unknown":{"a":["\ud800",1.5]}}`

const podJSON = `{"kind":"Pod","apiVersion":"v1","metadata":{"name":"p","labels":{"app":"a"},"creationTimestamp":null,` +
	`"managedFields":[{"manager":"m","fieldsV1":{"f:spec":{}}}]},"spec":{"containers":[{"name":"c","ports":[{"containerPort":80}],` +
	`"resources":{"limits":{"cpu":"1"}},"livenessProbe":{"httpGet":{"port":8080}}}]}}`

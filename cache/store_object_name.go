package cache

import "k8s.io/apimachinery/pkg/types"

// ObjectName identifies an object among those of its kind. Namespace is empty
// for a cluster-scoped object.
type ObjectName struct {
	Namespace string
	Name      string
}

// NewObjectName returns the ObjectName with the given parts.
func NewObjectName(namespace, name string) ObjectName {
	return ObjectName{namespace, name}
}

// ParseObjectName reverses [ObjectName.String]. More than one slash is an error.
func ParseObjectName(str string) (ObjectName, error) {
	namespace, name, err := SplitMetaNamespaceKey(str)
	return ObjectName{namespace, name}, err
}

// NamespacedNameAsObjectName converts from apimachinery's equivalent type.
func NamespacedNameAsObjectName(nn types.NamespacedName) ObjectName {
	return ObjectName(nn)
}

// AsNamespacedName converts to apimachinery's equivalent type.
func (objName ObjectName) AsNamespacedName() types.NamespacedName {
	return types.NamespacedName(objName)
}

// Parts returns the two fields.
func (objName ObjectName) Parts() (namespace, name string) {
	return objName.Namespace, objName.Name
}

// String returns the key that [MetaNamespaceKeyFunc] gives the object:
// "namespace/name", or just "name". A types.NamespacedName always has the slash.
func (objName ObjectName) String() string {
	if objName.Namespace == "" {
		return objName.Name
	}
	return objName.Namespace + "/" + objName.Name
}

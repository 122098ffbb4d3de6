package embedded

import (
	"encoding/json"
	"os"

	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
)

// WriteKubeconfig writes a file through which another program can reach the server.
func (s *Server) WriteKubeconfig(path string) error {
	const name = "embedded"
	data, err := json.Marshal(clientcmdv1.Config{
		APIVersion:     "v1",
		Kind:           "Config",
		Clusters:       []clientcmdv1.NamedCluster{{Name: name, Cluster: clientcmdv1.Cluster{Server: s.access.Host, CertificateAuthorityData: s.access.CA}}},
		AuthInfos:      []clientcmdv1.NamedAuthInfo{{Name: name, AuthInfo: clientcmdv1.AuthInfo{Token: s.access.Token}}},
		Contexts:       []clientcmdv1.NamedContext{{Name: name, Context: clientcmdv1.Context{Cluster: name, AuthInfo: name}}},
		CurrentContext: name,
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

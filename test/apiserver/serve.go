package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strconv"

	extensions "k8s.io/apiextensions-apiserver/pkg/apiserver"
	"k8s.io/apiextensions-apiserver/pkg/cmd/server/options"
	"k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	"k8s.io/apiserver/pkg/authentication/request/bearertoken"
	"k8s.io/apiserver/pkg/authentication/token/tokenfile"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/util/webhook"
)

const (
	loopback = "127.0.0.1"
	certName = "apiserver"
)

// settings is what the supervisor tells a child.
type settings struct {
	Etcd    string
	CertDir string // holds the serving certificate, made on first use
	Token   string
	Port    int // 0 picks a free one
}

func (s settings) address() string {
	return net.JoinHostPort(loopback, strconv.Itoa(s.Port))
}

// serve reads settings, writes its port, and is an API server until in closes.
func serve(in io.Reader, out io.Writer) error {
	var s settings
	if err := json.NewDecoder(in).Decode(&s); err != nil {
		return fmt.Errorf("read settings: %w", err)
	}
	done := make(chan error, 2)
	go func() {
		_, err := io.Copy(io.Discard, in)
		done <- err
	}()
	go func() { done <- run(s, out) }()
	return <-done
}

func run(s settings, out io.Writer) error {
	listener, err := net.Listen("tcp", s.address())
	if err != nil {
		return err
	}
	config, err := configure(s, listener)
	if err != nil {
		return fmt.Errorf("configure: %w", err)
	}
	api, err := config.Complete().New(server.NewEmptyDelegate())
	if err != nil {
		return err
	}
	prepared := api.GenericAPIServer.PrepareRun()
	if _, err := fmt.Fprintln(out, listener.Addr().(*net.TCPAddr).Port); err != nil {
		return err
	}
	return prepared.RunWithContext(context.Background())
}

// configure applies the stock storage and serving options. It leaves out those
// that call on a core API server: delegated authentication, admission and
// priority and fairness.
func configure(s settings, listener net.Listener) (*extensions.Config, error) {
	o := options.NewCustomResourceDefinitionsServerOptions(io.Discard, io.Discard)
	storage, serving := o.RecommendedOptions.Etcd, o.RecommendedOptions.SecureServing
	storage.StorageConfig.Transport.ServerList = []string{s.Etcd}
	serving.Listener = listener
	serving.ServerCert.CertDirectory, serving.ServerCert.PairName = s.CertDir, certName
	o.ServerRunOptions.AdvertiseAddress = net.ParseIP(loopback)

	generic := server.NewRecommendedConfig(extensions.Codecs)
	for _, step := range []func() error{
		o.Complete,
		func() error { return serving.MaybeDefaultWithSelfSignedCerts(loopback, nil, nil) },
		func() error { return o.ServerRunOptions.ApplyTo(&generic.Config) },
		func() error { return storage.ApplyTo(&generic.Config) },
		func() error { return serving.ApplyToConfig(&generic.Config) },
		func() error {
			return o.APIEnablement.ApplyTo(&generic.Config, extensions.DefaultAPIResourceConfigSource(), extensions.Scheme)
		},
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	generic.Authentication.Authenticator = bearertoken.New(tokenfile.New(map[string]*user.DefaultInfo{s.Token: {Name: "test"}}))
	generic.Authorization.Authorizer = authorizerfactory.NewAlwaysAllowAuthorizer()
	generic.OpenAPIV3Config = server.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, openapinamer.NewDefinitionNamer(extensions.Scheme))

	return &extensions.Config{
		GenericConfig: generic,
		ExtraConfig: extensions.ExtraConfig{
			CRDRESTOptionsGetter: options.NewCRDRESTOptionsGetter(*storage, generic.ResourceTransformers, generic.StorageObjectCountTracker),
			ServiceResolver:      webhook.NewDefaultServiceResolver(),
		},
	}, nil
}

package main

import (
	"context"
	"fmt"
	"net/url"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"k8s.io/apiserver/pkg/storage/etcd3"
)

// store is a single-member etcd and a client for it.
type store struct {
	server *embed.Etcd
	client *clientv3.Client
	url    string
}

func startStore(ctx context.Context, dir string) (*store, error) {
	anyPort := []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	config := embed.NewConfig()
	config.Dir = dir
	config.ListenClientUrls, config.AdvertiseClientUrls = anyPort, anyPort
	config.ListenPeerUrls, config.AdvertisePeerUrls = anyPort, anyPort
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	config.EnableGRPCGateway = false
	config.UnsafeNoFsync = true
	config.LogLevel = "error"

	server, err := embed.StartEtcd(config)
	if err != nil {
		return nil, fmt.Errorf("start etcd: %w", err)
	}
	s := &store{server: server, url: "http://" + server.Clients[0].Addr().String()}
	select {
	case <-server.Server.ReadyNotify():
		s.client, err = clientv3.New(clientv3.Config{Endpoints: []string{s.url}})
	case err = <-server.Err():
	case <-ctx.Done():
		err = ctx.Err()
	}
	if s.client == nil {
		server.Close()
		return nil, fmt.Errorf("wait for etcd: %w", err)
	}
	return s, nil
}

func (s *store) close() {
	_ = s.client.Close()
	s.server.Close()
}

// advance moves the revision on without touching an object, as the rest of a
// busy cluster does, and returns the new revision.
func (s *store) advance(ctx context.Context) (int64, error) {
	reply, err := s.client.Put(ctx, "/tick", "")
	if err != nil {
		return 0, fmt.Errorf("write to etcd: %w", err)
	}
	return reply.Header.Revision, nil
}

// compact discards all history. It goes through the API server's own protocol,
// which is how the watch cache learns to discard its snapshots too.
func (s *store) compact(ctx context.Context) error {
	revision, err := s.advance(ctx)
	if err != nil {
		return err
	}
	// Each attempt is a compare-and-swap, and a lost one returns the version to expect.
	for version, compacted := int64(0), int64(0); compacted < revision; {
		if version, _, compacted, err = etcd3.Compact(ctx, s.client, version, revision); err != nil {
			return fmt.Errorf("compact etcd: %w", err)
		}
	}
	return nil
}

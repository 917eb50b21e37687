package live

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// EnvOf returns the environment that a Deployment gives its first container, from literal values and ConfigMaps.
// Secrets are not read.
func (c *Cluster) EnvOf(ctx context.Context, deployment *appsv1.Deployment) (map[string]string, error) {
	container := deployment.Spec.Template.Spec.Containers[0]
	variables := map[string]string{}
	for _, source := range container.EnvFrom {
		if source.ConfigMapRef == nil {
			continue
		}
		data, err := c.configMap(ctx, source.ConfigMapRef.Name)
		if err != nil {
			return nil, err
		}
		for name, value := range data {
			variables[source.Prefix+name] = value
		}
	}
	for _, variable := range container.Env {
		variables[variable.Name] = variable.Value
		if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
			data, err := c.configMap(ctx, from.ConfigMapKeyRef.Name)
			if err != nil {
				return nil, err
			}
			variables[variable.Name] = data[from.ConfigMapKeyRef.Key]
		}
	}
	return variables, nil
}

func (c *Cluster) configMap(ctx context.Context, name string) (map[string]string, error) {
	configMap, err := c.Typed.CoreV1().ConfigMaps(c.Namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the operator's environment: %w", err)
	}
	return configMap.Data, nil
}

use std::ops::Deref;

use wgpu::{BindingResource, Buffer, TextureView};

/// Resources that a shader can ask for by their names in WGSL.
pub(crate) trait Bindings {
    fn find(&self, name: &str) -> Option<BindingResource<'_>>;
}

/// A resource, and what shaders call it.
#[derive(Clone, Debug)]
pub(crate) struct Named<T> {
    name: &'static str,
    resource: T,
}

impl<T> Named<T> {
    pub(crate) fn new(name: &'static str, resource: T) -> Self {
        Self { name, resource }
    }

    /// The same resource, for a shader that calls it something else.
    pub(crate) fn called(&self, name: &'static str) -> Self
    where
        T: Clone,
    {
        Self { name, resource: self.resource.clone() }
    }
}

impl<T> Deref for Named<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.resource
    }
}

impl Bindings for Named<Buffer> {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        (self.name == name).then(|| self.resource.as_entire_binding())
    }
}

impl Bindings for Named<TextureView> {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        (self.name == name).then_some(BindingResource::TextureView(&self.resource))
    }
}

impl<T: Bindings> Bindings for Option<T> {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        self.as_ref()?.find(name)
    }
}

impl Bindings for &[&dyn Bindings] {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        self.iter().find_map(|bindings| bindings.find(name))
    }
}

impl<T: Bindings> Bindings for Vec<T> {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        self.iter().find_map(|bindings| bindings.find(name))
    }
}

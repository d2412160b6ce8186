/// Asserts that a Rust struct has the size of the WGSL struct of a name in a `naga::Module`, and that the listed fields
/// are all of that struct's members, at the same offsets. It serves Antumbra's own tests.
#[doc(hidden)]
#[macro_export]
macro_rules! assert_layout {
    ($module:expr, $name:literal, $type:ty { $($field:ident),* }) => {{
        let is_named = |name: &str| $crate::declared_name(name) == $name;
        let mut types = $module.types.iter().map(|(_, ty)| ty);
        let ty = types.find(|ty| ty.name.as_deref().is_some_and(is_named)).expect($name);
        let wgpu::naga::TypeInner::Struct { members, span } = &ty.inner else { panic!("{} is no struct", $name) };
        let offsets: Vec<_> = members.iter().map(|it| (it.name.as_deref(), it.offset as usize)).collect();
        assert_eq!(offsets, [$((Some(stringify!($field)), std::mem::offset_of!($type, $field))),*], $name);
        assert_eq!(*span as usize, size_of::<$type>(), $name);
    }};
}

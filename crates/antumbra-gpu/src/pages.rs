use wgpu::{BindingResource, Buffer, BufferBinding, BufferSize, Limits};

/// How a shader sees an array that may be too long for one binding: as consecutive pages of one buffer, each with a binding
/// of its own. Nearly every array has one page, and then costs nothing more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pages {
    count: u32,
    /// A page holds `1 << shift` items. This and `item_bytes` are 0 if there is only one page.
    shift: u32,
    item_bytes: u32,
}

impl Default for Pages {
    fn default() -> Self {
        Self { count: 1, shift: 0, item_bytes: 0 }
    }
}

impl Pages {
    /// A page's binding number is this much more than that of the page before. Our shaders' own numbers are lower.
    const STRIDE: u32 = 64;
    /// The most pages. It keeps binding numbers under wgpu's least limit of 1,000.
    const MOST: u64 = 16;

    /// The pages of a buffer of `T` that has so many bytes.
    pub fn of<T>(buffer_bytes: u64, limits: &Limits) -> Self {
        if buffer_bytes <= limits.max_storage_buffer_binding_size {
            return Self::default();
        }
        let page = Self::first::<T>(limits);
        Self { count: buffer_bytes.div_ceil(page.bytes()) as u32, ..page }
    }

    /// The most bytes that a buffer of `T` can have, and still be bound.
    pub fn most_bytes<T>(limits: &Limits) -> u64 {
        (Self::MOST * Self::first::<T>(limits).bytes()).min(limits.max_buffer_size) & !255
    }

    /// The binding number of each page, if the first has this one.
    pub fn numbers(self, first: u32) -> impl Iterator<Item = u32> {
        (0..self.count).map(move |page| first + page * Self::STRIDE)
    }

    /// What shaders call each page, if the first has this name. naga_oil allows no digit at a name's end.
    pub fn names(self, first: &str) -> impl Iterator<Item = String> {
        let later = ('b'..).map(move |letter| format!("{first}_{letter}"));
        std::iter::once(first.to_owned()).chain(later).take(self.count as usize)
    }

    /// Each page of the buffer.
    pub fn resources(self, buffer: &Buffer) -> impl Iterator<Item = BindingResource<'_>> {
        (0..u64::from(self.count)).map(move |page| {
            let offset = page * self.bytes();
            let size = BufferSize::new(self.bytes().min(buffer.size() - offset));
            BindingResource::Buffer(BufferBinding { buffer, offset, size })
        })
    }

    /// Each page of the buffer, with its binding number.
    pub fn numbered(self, first: u32, buffer: &Buffer) -> impl Iterator<Item = (u32, BindingResource<'_>)> {
        self.numbers(first).zip(self.resources(buffer))
    }

    /// WGSL that declares each page, as `var<space> name: array<item>`.
    pub fn declarations(self, [group, first]: [u32; 2], space: &str, name: &str, item: &str) -> String {
        let declare =
            |(number, name)| format!("@group({group}) @binding({number}) var<{space}> {name}: array<{item}>;\n");
        self.numbers(first).zip(self.names(name)).map(declare).collect()
    }

    /// A WGSL function that has a parameter `index`, and returns that item followed by `member`.
    pub fn reader(self, signature: &str, name: &str, member: &str) -> String {
        self.accessor(signature, name, |item| format!("return {item}{member};"))
    }

    /// One that stores its parameter `value` at `index`.
    pub fn writer(self, signature: &str, name: &str) -> String {
        self.accessor(signature, name, |item| format!("{item} = value;"))
    }

    fn accessor(self, signature: &str, name: &str, statement: impl Fn(String) -> String) -> String {
        if self.count == 1 {
            return format!("\nfn {signature} {{\n    {}\n}}\n", statement(format!("{name}[index]")));
        }
        let case = |(page, name): (usize, String)| {
            let selector = if page == 0 { "default".to_owned() } else { format!("case {page}u") };
            format!("        {selector}: {{ {} }}\n", statement(format!("{name}[index % {}u]", 1_u64 << self.shift)))
        };
        let cases: String = self.names(name).enumerate().map(case).collect();
        format!("\nfn {signature} {{\n    switch index >> {}u {{\n{cases}    }}\n}}\n", self.shift)
    }

    fn first<T>(limits: &Limits) -> Self {
        let shift = (limits.max_storage_buffer_binding_size / size_of::<T>() as u64).max(1).ilog2().min(31);
        Self { count: 1, shift, item_bytes: size_of::<T>() as u32 }
    }

    fn bytes(self) -> u64 {
        u64::from(self.item_bytes) << self.shift
    }
}

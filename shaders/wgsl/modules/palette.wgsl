// The colours of the debug views, in sRGB.

// Steps through the colour cube by irrational fractions, so that neighbouring numbers differ (Roberts's R₃ sequence).
fn color_of(number: u32) -> vec3f {
    let fractions = (number ^ (number >> 12u)) * vec3u(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u);
    return 0.2 + 0.8 * vec3f(fractions >> vec3u(24u)) / 255.0;
}

// Black at 0, and then blue, red, yellow and white at each quarter.
fn heat(share: f32) -> vec3f {
    let x = 4.0 * share;
    return saturate(vec3f(x - 1.0, x - 2.0, max(1.0 - abs(x - 1.0), x - 3.0)));
}

// The chance that a standard normal variable is below x.
float normal_below(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

// Prices each European option by the formula of Black and Scholes. `Quote` comes from Rust.
kernel void price(global Quote *quotes, float rate) {
    global Quote *quote = &quotes[get_global_id(0)];
    float spread = quote->volatility * sqrt(quote->years);
    float discounted = quote->strike * exp(-rate * quote->years);
    float d1 = log(quote->spot / discounted) / spread + spread / 2, d2 = d1 - spread;
    quote->call = quote->spot * normal_below(d1) - discounted * normal_below(d2);
    quote->put = discounted * normal_below(-d2) - quote->spot * normal_below(-d1);
}
